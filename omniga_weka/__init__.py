"""Omnivariate decision trees of real Weka models, evolved by a genetic algorithm."""

from importlib import import_module
from typing import TYPE_CHECKING

from omniga_weka.core.errors import InputError, OmniGAError, ResourceError, WekaError
from omniga_weka.core.notices import DataWarning
from omniga_weka.methods import METHODS, Method
from omniga_weka.version import __version__

if TYPE_CHECKING:
    from omniga_weka.assess.evaluation import evaluate as evaluate
    from omniga_weka.assess.explanation import explain as explain
    from omniga_weka.core.coding.training import prepare as prepare
    from omniga_weka.core.fitted import Fitted as Fitted
    from omniga_weka.engine.versions import versions as versions
    from omniga_weka.io.output import write_table as write_table
    from omniga_weka.io.tables import read_data as read_data
    from omniga_weka.io.tables import read_table as read_table
    from omniga_weka.methods.base import TableClassifier as TableClassifier
    from omniga_weka.methods.ccea.estimator import CCEAClassifier as CCEAClassifier
    from omniga_weka.methods.contenders import compare as compare
    from omniga_weka.methods.loading import load as load
    from omniga_weka.methods.nldt.estimator import NLDTClassifier as NLDTClassifier
    from omniga_weka.methods.omniga.estimator import OmniGAClassifier as OmniGAClassifier
    from omniga_weka.methods.tuned.estimator import TunedWekaClassifier as TunedWekaClassifier
    from omniga_weka.methods.weka.estimator import WekaClassifier as WekaClassifier
    from omniga_weka.methods.weka.ranking import gain_ratios as gain_ratios
    from omniga_weka.render.report import write_report as write_report
    from omniga_weka.render.weka_folder import export_weka as export_weka

# Workers and `omniga --help` import this package, and should not wait for pandas or scikit-learn.
_LAZY = {
    "CCEAClassifier": "methods.ccea.estimator",
    "NLDTClassifier": "methods.nldt.estimator",
    "OmniGAClassifier": "methods.omniga.estimator",
    "TunedWekaClassifier": "methods.tuned.estimator",
    "WekaClassifier": "methods.weka.estimator",
    "TableClassifier": "methods.base",
    "Fitted": "core.fitted",
    "compare": "methods.contenders",
    "evaluate": "assess.evaluation",
    "explain": "assess.explanation",
    "export_weka": "render.weka_folder",
    "gain_ratios": "methods.weka.ranking",
    "load": "methods.loading",
    "prepare": "core.coding.training",
    "read_data": "io.tables",
    "read_table": "io.tables",
    "versions": "engine.versions",
    "write_report": "render.report",
    "write_table": "io.output",
}
__all__ = ["METHODS", "DataWarning", "InputError", "Method", "OmniGAError", "ResourceError"]
__all__ += ["WekaError", "__version__", *_LAZY]


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
