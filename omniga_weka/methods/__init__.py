"""The table of methods. It imports none of them, so that `omniga --help` answers at once."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """`estimator` is "module:Class". `--method` offers those with a `summary`."""

    title: str
    estimator: str
    summary: str = ""


def _own(title: str, place: str, summary: str = "") -> Method:
    return Method(title, f"{__name__}.{place.replace(':', '.estimator:')}", summary)


METHODS = {
    "omniga": _own("OmniGA", "omniga:OmniGAClassifier", "blended or evolved trees of Weka models"),
    "nldt": _own("NLDT", "nldt:NLDTClassifier", "a few nonlinear formulas"),
    "ccea": _own("CCEA", "ccea:CCEAClassifier", "if-then rules"),
    "weka": _own("Weka", "weka:WekaClassifier", "one Weka classifier"),
    "tuned": _own("Tuned Weka", "tuned:TunedWekaClassifier"),
}
