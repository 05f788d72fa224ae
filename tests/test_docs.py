import doctest
import re
import tomllib
from pathlib import Path

import pytest

from omniga_weka.cli import main
from omniga_weka.estimators import omniga, weka
from omniga_weka.omniga.settings import load_settings

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


def test_the_python_page_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = blocks(DOCS / "python.md", "python")
    assert len(examples) >= 3
    exec("\n".join(examples), {})


def test_the_readme_s_example_runs(tmp_path, monkeypatch):
    (tmp_path / "reproduce").symlink_to(DOCS.parent / "reproduce")
    monkeypatch.chdir(tmp_path)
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
    for name in ("train", "predict", "evaluate", "compare", "show", "demo"):
        options = [each.opts for each in main.commands[name].params if each.opts[0][0] == "-"]
        assert [flags for flags in options if not words & set(flags)] == []
