"""Imports run one way through the layers, and a method can join from outside the package."""

import ast
import subprocess
import sys
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path

import numpy as np
import pandas as pd
from click.testing import CliRunner

import omniga_weka
from omniga_weka import METHODS, Method, TableClassifier, load
from omniga_weka.cli import main
from omniga_weka.core.model import Model, Prediction
from omniga_weka.core.view import Box, Drawing, Section, View, leaf

PACKAGE = Path(omniga_weka.__file__).parent
LAYERS = ["version", "core", "weka", "engine", "io", "assess", "render", "methods", "cli"]
SOURCES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts): ast.parse(path.read_bytes())
    for path in PACKAGE.rglob("*.py")
    if not (path.parent == PACKAGE and path.stem.startswith("__"))
}


def imported(tree):
    """Our modules, wherever in the file they are imported."""
    for node in ast.walk(tree):
        for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
            name = ".".join(filter(None, [getattr(node, "module", None), alias.name]))
            if name.startswith("omniga_weka."):
                name = name.removeprefix("omniga_weka.")
                parent = name.rpartition(".")[0]
                known = [x for x in (name, parent, f"{parent}.__init__") if x in SOURCES]
                yield known[0] if known else "methods.__init__"  # The package's public names.


IMPORTS = {name: set(imported(tree)) for name, tree in SOURCES.items()}


def test_there_is_no_import_circle():
    order = list(TopologicalSorter(IMPORTS).static_order())
    assert order.index("core.table") < order.index("methods.base") < order.index("cli.methods")


def test_a_layer_imports_only_from_those_below():
    def level(module):
        return LAYERS.index(module.partition(".")[0])

    assert [(a, b) for a in IMPORTS for b in IMPORTS[a] if level(b) > level(a)] == []


def test_the_commands_know_no_method_and_use_nothing_private():
    commands = [name for name in SOURCES if name.startswith("cli.")]
    reached = {each for name in commands for each in IMPORTS[name]}
    inner = ("engine.", "weka.", *(f"methods.{method}." for method in METHODS))
    assert not [each for each in reached if each.startswith(inner)]
    nodes = (node for name in commands for node in ast.walk(SOURCES[name]))
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    assert not [name for name in attributes if name[0] == "_" and name[:2] != "__"]


def test_help_waits_for_no_numpy():
    script = "import sys, omniga_weka.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


@dataclass(frozen=True, eq=False)
class Stump(Model):
    cut: float

    def predict(self, values):
        above = (values[:, 0] > self.cut).astype(np.int64)
        return Prediction(np.eye(2)[above], above)

    def view(self):
        schema = self.schema
        sides = [(word, leaf(schema.labels, at, schema.positive)) for at, word in enumerate("yn")]
        root = Box("formula", f"{schema.columns[0].name} <= {self.cut}", branches=sides)
        return View([Section(drawings=[Drawing("", root)])])


class StumpClassifier(TableClassifier):
    method, model_type = "stump", Stump

    def fit_table(self, table, seed):
        return Stump(table.schema, float(np.median(table.values[:, 0])))


def test_one_registration_adds_a_method(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "stumps", sys.modules[__name__])
    monkeypatch.setitem(METHODS, "stump", Method("Stump", "stumps:StumpClassifier", "one cut"))
    monkeypatch.chdir(tmp_path)
    pd.DataFrame({"dose": np.arange(8) + 0.5, "y": list("aaaabbbb")}).to_csv(
        "rows.csv", index=False
    )

    def omniga(line):
        result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    omniga("train rows.csv -o model --method stump")
    assert load("model").predict(pd.DataFrame({"dose": [3.9, 4.1]})).tolist() == ["a", "b"]
    assert "if dose <= 4.0:" in omniga("show model")
    omniga("report model rows.csv -o page.html")
    page = Path("page.html").read_text(encoding="utf-8")
    assert "Stump model of" in page and "dose &lt;= 4.0" in page and "ROC" in page
