"""Omnivariate decision trees of real Weka models, evolved by a genetic algorithm."""

from importlib import import_module
from typing import TYPE_CHECKING

from omniga_weka.data.errors import InputError, OmniGAError, ResourceError, WekaError
from omniga_weka.data.notices import DataWarning
from omniga_weka.version import __version__

if TYPE_CHECKING:
    from omniga_weka.engine.versions import versions
    from omniga_weka.estimators.ccea import CCEAClassifier
    from omniga_weka.estimators.nldt import NLDTClassifier
    from omniga_weka.estimators.omniga import OmniGAClassifier
    from omniga_weka.estimators.ranking import gain_ratios
    from omniga_weka.estimators.storage import load
    from omniga_weka.estimators.tuned import TunedWekaClassifier
    from omniga_weka.estimators.weka import WekaClassifier
    from omniga_weka.files.output import write_table
    from omniga_weka.files.tables import read_data, read_table
    from omniga_weka.report import write_report

__all__ = [
    "CCEAClassifier",
    "DataWarning",
    "InputError",
    "NLDTClassifier",
    "OmniGAClassifier",
    "OmniGAError",
    "ResourceError",
    "TunedWekaClassifier",
    "WekaClassifier",
    "WekaError",
    "__version__",
    "gain_ratios",
    "load",
    "read_data",
    "read_table",
    "versions",
    "write_report",
    "write_table",
]

# Workers and `omniga --help` import this package, and should not wait for pandas or scikit-learn.
_LAZY = {
    "CCEAClassifier": "estimators.ccea",
    "NLDTClassifier": "estimators.nldt",
    "OmniGAClassifier": "estimators.omniga",
    "TunedWekaClassifier": "estimators.tuned",
    "WekaClassifier": "estimators.weka",
    "gain_ratios": "estimators.ranking",
    "load": "estimators.storage",
    "read_data": "files.tables",
    "read_table": "files.tables",
    "versions": "engine.versions",
    "write_report": "report",
    "write_table": "files.output",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)


def __dir__() -> list[str]:
    return __all__
