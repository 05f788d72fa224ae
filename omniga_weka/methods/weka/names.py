"""Weka's classes and options in plain words."""

from collections.abc import Sequence
from itertools import pairwise, takewhile

# A class's name, and what to say of its leading options. A missing option goes unsaid.
_WORDS: dict[str, tuple[str, dict[str, str]]] = {
    "AdaBoostM1": ("boosted {}", {"-I": "{} rounds"}),
    "Bagging": ("bagged {}", {"-I": "{}"}),
    "BayesNet": ("Bayesian network", {}),
    "DecisionStump": ("decision stump", {}),
    "IBk": ("nearest neighbours", {"-K": "{}"}),
    "J48": ("C4.5 decision tree", {"-M": "leaves of {} rows or more"}),
    "JRip": ("RIPPER rules", {}),
    "LMT": ("logistic model tree", {}),
    "Logistic": ("logistic regression", {"-R": "ridge {}"}),
    "LogitBoost": ("boosted {}", {"-I": "{} rounds"}),
    "MultilayerPerceptron": ("neural network", {"-H": "hidden units {}", "-N": "{} epochs"}),
    "NaiveBayes": ("naive Bayes", {"-D": "on binned values", "-K": "with kernel densities"}),
    "OneR": ("rule on one feature", {}),
    "RandomCommittee": ("extremely randomised {}", {"-I": "{}"}),
    "RandomForest": ("random forest", {"-I": "{} trees", "-depth": "depth {}"}),
    "RandomTree": ("random tree", {}),
    "REPTree": ("decision tree", {}),
    "RotationForest": ("rotation forest", {"-I": "{} rotations"}),
    "SimpleCart": ("CART decision tree", {}),
    "SimpleLogistic": ("stagewise logistic regression", {}),
    "SMO": ("support vector machine", {"-C": "cost {}"}),
    "ZeroR": ("the commonest class", {}),
}


def plain_name(classname: str, options: Sequence[str] = ()) -> str:
    """Such as "boosted trees, 100 rounds". A class that has no words keeps its own name."""
    short = classname.rpartition(".")[2]
    name, phrases = _WORDS.get(short, (short, {}))
    # What follows -- belongs to the learner inside, and the last -W names the innermost.
    values = dict(pairwise([*takewhile(lambda word: word != "--", options), ""]))
    inner = dict(pairwise(options)).get("-W", ".trees.")
    members = "trees" if ".trees." in inner else f"{inner.rpartition('.')[2]} models"
    details = [
        phrase.format(values[flag])
        for flag, phrase in phrases.items()
        if flag in values and (flag, values[flag]) != ("-depth", "0")  # 0 is no limit.
    ]
    return ", ".join([name.replace("{}", members), *details])
