"""Any one Weka 3.6 classifier, as a scikit-learn classifier."""

from collections.abc import Sequence

from omniga_weka.core.fitted import About
from omniga_weka.core.table import Table
from omniga_weka.methods.base import TableClassifier
from omniga_weka.methods.weka.model import WekaModel, split_options
from omniga_weka.methods.weka.names import plain_name


class WekaClassifier(TableClassifier):
    """A Weka classifier, trained as plain Weka would train it on the same rows.

    Parameters
    ----------
    classname : str
        The full class name.
    options : str or sequence of str
        Weka's options, as on its command line or already split. A seed is one of them (`-S`).
    positive : label, optional
        The class that two-class metrics refer to; by default the one with fewest rows. It has
        no effect on training.
    sensitivity, specificity, threshold : float, optional
        With two classes, one of these sets the operating point: see `TableClassifier`.

    Examples
    --------
    >>> tree = WekaClassifier("weka.classifiers.trees.J48", options="-C 0.25 -M 2")
    >>> tree.fit([[1], [2], [3], [7], [8], [9]], list("aaabbb")).predict([[8.5]]).tolist()
    ['b']
    """

    method = "weka"
    model_type = WekaModel

    def __init__(
        self,
        classname: str = "weka.classifiers.trees.J48",
        options: str | Sequence[str] = "",
        *,
        positive: object = None,
        sensitivity: float | None = None,
        specificity: float | None = None,
        threshold: float | None = None,
    ) -> None:
        self.classname = classname
        self.options = options
        self.positive = positive
        self.sensitivity = sensitivity
        self.specificity = specificity
        self.threshold = threshold

    def about(self, model: WekaModel) -> About:
        return About(f"Weka's {model.classname} ({plain_name(model.classname, model.options)})")

    def fit_table(self, table: Table, seed: int) -> WekaModel:
        options = self.options or ()
        words = split_options(options) if isinstance(options, str) else map(str, options)
        return WekaModel.train(table, self.classname, tuple(words))
