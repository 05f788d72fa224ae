"""The manual's examples. Those of reports.md run with the report's tests."""

import doctest
import os
import re
import shlex
import sys
import tomllib
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from distributed import LocalCluster

from omniga_weka import load, read_table, write_table
from omniga_weka.cli import main
from omniga_weka.methods.omniga import estimator as omniga
from omniga_weka.methods.omniga.settings import load_settings
from omniga_weka.methods.weka import estimator as weka

DOCS = Path(__file__).parents[1] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page, program):
    """The arguments of each of the page's listed commands that starts so."""
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    found = re.findall(rf"(?m)^{program}( .*|)$", text)
    assert found
    return [shlex.split(line, comments=True) for line in found]


def omniga_prints(words):
    result = CliRunner().invoke(main, words, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def patients():
    X, y = read_table(DOCS.parent / "reproduce/data/diabetes.arff")
    return X.iloc[:60, :3].assign(outcome=y)


@pytest.fixture
def short_search(monkeypatch):
    """For examples that show no output, and so need not take a full search's time."""

    def shortened(*arguments, **given):
        return load_settings(*arguments, **given | {"population": 2, "generations": 0})

    monkeypatch.setattr("omniga_weka.methods.omniga.training.load_settings", shortened)


def test_the_tutorial_prints_what_it_shows():
    """With UPDATE_TUTORIAL=1 in the environment, it rewrites the page's output instead."""

    def steady(text):
        return re.sub(r"in [\d.]+ s|omniga-weka [\d.]+", "", text)

    def run(step):
        line, head = re.fullmatch(r"\$ omniga (.*?)(?: \| head -(\d+))?", step[1]).groups()
        printed = omniga_prints(shlex.split(line)).splitlines()[: head and int(head)]
        return "\n".join([step[1], *map(str.rstrip, printed), ""])

    page = DOCS / "tutorial.md"
    (setup,) = blocks(page, "python")
    exec(setup, {})
    text, steps = re.subn(r"(?ms)^(\$ omniga [^\n]*)\n.*?(?=^```)", run, page.read_text())
    if os.environ.get("UPDATE_TUTORIAL"):
        page.write_text(text)
    assert steps == 5 and steady(text) == steady(page.read_text())


@pytest.mark.parametrize(
    ("page", "last_says"),
    [
        ("../README.md", "F1"),
        ("nldt.md", "Nonlinear decision tree"),
        ("ccea.md", "permutations"),
        ("readable.md", "Odds ratio"),
    ],
)
def test_a_page_s_commands_run(page, last_says, patients, short_search):
    for name in ("patients.csv", "new_patients.csv", "data.csv"):
        write_table(patients, name)
    printed = [omniga_prints(words) for words in commands(DOCS / page, "omniga")]
    assert last_says in printed[-1]


@pytest.mark.parametrize(
    ("page", "module"),
    [
        ("table2.md", "reproduce.table2"),
        ("nldt.md", "reproduce.nldt"),
        ("ccea.md", "reproduce.ccea"),
        ("benchmarks.md", "benchmarks.accuracy"),
    ],
)
def test_a_study_accepts_the_page_s_arguments(page, module):
    """The studies take hours as they are listed, and their own tests run them small."""
    Path("data").mkdir()
    study = import_module(f"{module}.__main__").main
    for words in commands(DOCS / page, f"python -m {module}"):
        assert study.make_context(module, words).args == []


@pytest.mark.parametrize("page", ["nldt.md", "ccea.md", "readable.md"])
def test_a_page_s_model_prints_as_shown(page, capsys):
    Path("reproduce").symlink_to(DOCS.parent / "reproduce")
    code, shown = blocks(DOCS / page, "(?:python|text)")
    exec(code, {})
    assert capsys.readouterr().out == shown


def test_the_data_files_page_runs(patients):
    cohort = patients.assign(patient_id=[f"{n:03}" for n in patients.index])
    cohort.to_csv("cohort.csv", index=False)
    cohort.to_excel("cohort.xlsx", sheet_name="visits", index=False)
    (example,) = blocks(DOCS / "data-files.md", "python")
    exec(example, {})
    assert read_table("cohort.arff")[1].tolist() == cohort["patient_id"].tolist()


def test_the_slurm_recipe_runs_on_a_local_cluster(patients, short_search, monkeypatch):
    class Loopback(LocalCluster):
        def __init__(self, cores, memory, walltime):
            super().__init__(
                n_workers=1, threads_per_worker=cores, host="127.0.0.1", dashboard_address=None
            )

        def scale(self, n=1, jobs=None):
            return super().scale(n)

    monkeypatch.setitem(sys.modules, "dask_jobqueue", SimpleNamespace(SLURMCluster=Loopback))
    write_table(patients, "diabetes.arff")
    (example,) = blocks(DOCS / "long-runs.md", "python")
    exec(example, {})
    assert load("diabetes.omniga").n_features_in_ == 3


def test_the_python_page_runs():
    examples = blocks(DOCS / "python.md", "python")
    assert len(examples) >= 3
    exec("\n".join(examples), {})


def test_the_readme_s_example_runs(tmp_path, short_search):
    (tmp_path / "reproduce").symlink_to(DOCS.parent / "reproduce")
    (example,) = blocks(DOCS.parent / "README.md", "python")
    exec(example, {})
    assert (tmp_path / "diabetes.omniga").exists()


def test_the_settings_page_s_example_is_accepted():
    (example,) = blocks(DOCS / "settings.md", "toml")
    names = [each.name for each in load_settings("cv", tomllib.loads(example), 100, 1).learners]
    assert "SimpleLogistic" in names and "RotationForest" not in names
    assert load_settings("paper", tomllib.loads(example), 100, 1).population == 50


@pytest.mark.parametrize("module", [omniga, weka])
def test_a_docstring_s_example_runs(module):
    failed, attempted = doctest.testmod(module)
    assert attempted and not failed


def test_the_commands_page_names_every_option():
    words = set(re.findall(r"-[\w-]+", (DOCS / "commands.md").read_text()))
    for name in ("train", "predict", "evaluate", "explain", "compare", "show", "demo"):
        options = [each.opts for each in main.commands[name].params if each.opts[0][0] == "-"]
        assert [flags for flags in options if not words & set(flags)] == []
