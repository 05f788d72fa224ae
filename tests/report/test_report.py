import json
import re
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, brier_score_loss, recall_score

from omniga_weka import (
    CCEAClassifier,
    InputError,
    NLDTClassifier,
    WekaClassifier,
    load,
    write_report,
)
from omniga_weka.assess.cohort import describe_cohort
from omniga_weka.assess.effects import effects
from omniga_weka.assess.importance import permutation_importance
from omniga_weka.assess.performance import calibration_points, measure, net_benefit
from omniga_weka.core.model import Prediction
from omniga_weka.core.table import Column, Schema, Table
from omniga_weka.methods.omniga.view import node_facts
from omniga_weka.methods.weka.names import plain_name


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name.endswith(("href", "src"))]

    def handle_data(self, data):
        self.text += data


@pytest.fixture(scope="module")
def corner(rows, names):
    """A class that needs the first two features, so that their names reach the rules."""
    X, y = rows
    inside = (X[names[0]] > 0) & (X[names[1]] > 0)
    return X, inside.map({True: names[1], False: "well <b>"}).rename(y.name)


@pytest.fixture(scope="module")
def nldt(corner):
    return NLDTClassifier(generations=3, max_depth=2).fit(*corner)


@pytest.fixture(scope="module")
def ccea(corner):
    return CCEAClassifier(generations=10, population=20).fit(*corner)


@pytest.fixture(scope="module")
def j48(rows):
    return WekaClassifier().fit(*rows)


@pytest.mark.parametrize("kind", ["blend", "stacked", "nldt", "ccea", "j48"])
def test_a_report_is_self_contained_and_names_stay_text(request, kind, rows, names, tmp_path):
    X, y = (part[:150] for part in rows)
    write_report(request.getfixturevalue(kind), tmp_path / "report.html", X, y)
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    page = Page(html)
    assert "script" not in page.tags and page.tags.count("svg") >= 3
    assert all(name in page.text for name in [*names, "well <b>", y.name])
    assert all(link.startswith(("#", "data:")) for link in page.links)
    assert not re.search(r"url\((?!#)|@import", html)
    assert not any(f"{value:.6f}"[:-1] in page.text for value in X.noise.dropna())
    assert "flatters" not in page.text


def test_a_learner_that_prints_its_rows_is_not_quoted(rows, names, tmp_path):
    model = WekaClassifier("weka.classifiers.rules.NNge").fit(*(part[:60] for part in rows))
    write_report(model, tmp_path / "report.html")
    values = [f"{value:.6f}"[:-1] for value in rows[0][names[0]][:60]]
    assert any(value in str(model) for value in values)
    text = Page((tmp_path / "report.html").read_text(encoding="utf-8")).text
    assert "NNge" in text and not any(value in text for value in values)


def test_rules_read_as_the_model_prints_them(nldt, ccea):
    drawn = Page(nldt._repr_html_()).text
    formulas = re.findall(r"(?m)^ *if (.*):$|^ +(z.*)$", str(nldt))
    assert len(formulas) >= 3 and all("".join(each) in drawn for each in formulas)
    drawn = Page(ccea._repr_html_()).text
    assert all(clause in drawn for clause in ccea.archive_.clause[ccea.archive_.in_model])
    assert "= well <b>" in drawn and "no p-value" in drawn


def test_names_stay_text_in_the_heat_map(ccea, names, tmp_path):
    write_report(ccea, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    plotted = Page(html[html.index("Features in the archive") :].partition("</svg>")[0]).text
    assert names[0] in plotted and names[1] in plotted


@pytest.mark.parametrize("kind", ["blend", "stacked"])
def test_every_node_is_drawn(request, kind, tmp_path):
    model = request.getfixturevalue(kind)
    write_report(model, tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text(encoding="utf-8")
    nodes, text = model.model_.all_nodes(), Page(html).text
    assert html.count('class="box node"') == len(nodes)
    assert all(node_facts(node, model.schema_) in text for node in nodes)
    folded = " ".join(re.findall("<details><summary[^>]*>Weka options.*?</details>", html))
    assert all(" ".join(node.learner.options) in folded for node in nodes)
    assert "do not estimate its performance" in text and "Confusion" not in text


def test_progress_under_cv_is_a_log_loss(blend):
    story = blend.model_.view().history
    assert story.measure == "Log loss"
    assert 0 < story.series[0].values[0] == -blend.search_["classes"][0]["best_by_generation"][0]


def test_nldt_s_progress_ends_at_its_root_s_impurity(corner):
    X, y = corner
    model = NLDTClassifier(max_depth=1).fit(X, y)
    (series,) = model.model_.view().history.series
    sides = pd.crosstab(model.predict(X), y)
    impurity = 1 - ((sides**2).sum(axis=1) / sides.sum(axis=1)).sum() / len(y)
    assert series.label == "a rule on 400 rows"
    # The last step moves the threshold, which can only help.
    assert series.values[0] > series.values[-1] >= impurity - 1e-6 > series.values[-1] - 0.02


def test_ccea_s_progress_ends_at_its_best_clause(ccea):
    clauses, disjunctions = ccea.model_.view().history.series
    assert len(clauses.values) == len(disjunctions.values) == ccea.generations
    assert list(clauses.values) == sorted(clauses.values, reverse=True)
    assert clauses.values[-1] == pytest.approx(ccea.model_.rule_sets[0].archive[0].log10_p)


@pytest.mark.parametrize("kind", ["nldt", "ccea"])
def test_progress_survives_saving_and_a_file_without_it_still_reports(request, kind, tmp_path):
    model = request.getfixturevalue(kind)
    model.save(tmp_path / "model")
    assert load(tmp_path / "model").model_.view().history == model.model_.view().history is not None
    write_report(
        load(Path(__file__).parents[1] / f"model_files/format_1/{kind}.omniga"), tmp_path / "page"
    )
    assert "<h2>Search" not in (tmp_path / "page").read_text(encoding="utf-8")


@pytest.mark.parametrize("kind", ["blend", "nldt", "ccea"])
def test_a_notebook_shows_the_model(request, kind, names):
    model = request.getfixturevalue(kind)
    html = model._repr_mimebundle_()["text/html"]
    assert html == model._repr_html_()
    page = Page(html)
    assert "script" not in page.tags and names[0] in page.text
    assert "figure" in page.tags or "table" in page.tags


def test_weighted_figures_equal_scikit_learns(nldt, rows, names):
    X, y = rows
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    (curves,) = measure(nldt.fitted_, nldt.fitted_.labelled(X, y, weights)).curves
    truth, chosen = y == names[1], nldt.predict(X) == names[1]
    scores = nldt.predict_proba(X)[:, list(nldt.classes_).index(names[1])]
    for ours, function, *arguments in [
        (curves.figures["sensitivity"], recall_score, truth, chosen),
        (curves.figures["specificity"], recall_score, ~truth, ~chosen),
        (curves.figures["average_precision"], average_precision_score, truth, scores),
        (curves.figures["brier"], brier_score_loss, truth, scores),
    ]:
        assert ours == pytest.approx(function(*arguments, sample_weight=weights))


def test_the_command_agrees_with_evaluate_and_repeats_exactly(command, three_classes, visits):
    three_classes.save("model")
    visits.to_csv("train.csv", index=False)
    assert "flatter" in command("report model train.csv -o one.html")
    command("report model train.csv -o two.html")
    assert Path("one.html").read_bytes() == Path("two.html").read_bytes()
    text = Page(Path("one.html").read_text(encoding="utf-8")).text
    printed = command("evaluate model train.csv --json")
    result = json.loads(printed[printed.index("{") :])
    for name in ("mcc", "auc"):
        low, high = result["intervals"][name]
        assert f"{result['metrics'][name]:.3f} {name.upper()} {low:.3f} to {high:.3f}" in text
    assert "of the 30 groups" in text and "rows of train.csv" in text
    assert "flatters" in text and "A calibrated blend" in text and "s17" not in text


def test_rows_of_one_class_give_no_curves(nldt, rows, tmp_path):
    X, y = rows
    write_report(nldt, tmp_path / "report.html", X[y == y[0]], y[y == y[0]])
    assert "no curves" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_wide_model_that_ignores_every_feature(tmp_path):
    X, y = np.random.default_rng(0).normal(size=(20, 40)), [0, 1] * 10
    model = WekaClassifier("weka.classifiers.rules.ZeroR").fit(X, y)
    write_report(model, tmp_path / "report.html", X[::-1], y)
    assert "No feature moved" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_bad_requests_write_nothing(command, nldt, rows):
    nldt.save("model")
    rows[0].to_csv("new.csv", index=False)
    assert "overwrite" in command("report model -o model", status=1)
    assert ".html" in command("report model -o results.csv", status=1)
    assert "no class column" in command("report model new.csv -o report.html", status=1)
    with pytest.raises(InputError, match="both X and y"):
        write_report(nldt, "report.html", rows[0])
    assert sorted(path.name for path in Path().iterdir()) == ["model", "new.csv"]


def test_the_manual_runs(command, visits):
    two_classes = visits[visits.grade.isin(["low", "high"])].drop(columns="subject")
    two_classes[::2].to_csv("train.csv", index=False)
    two_classes[1::2].to_csv("test.csv", index=False)
    command("train train.csv -o model.omniga --population 2 --generations 0 --jobs 1")
    page = (Path(__file__).parents[2] / "docs/reports.md").read_text(encoding="utf-8")
    page += (Path(__file__).parents[2] / "docs/weka.md").read_text(encoding="utf-8")
    report, export = re.findall(r"(?m)^omniga ((?:report|export) .*)", page)
    command(report)
    command(export)
    for script in re.findall(r"(?m)^sh .*", page):
        printed = subprocess.run(script.split(), capture_output=True, text=True, check=True)
        assert "===" in printed.stdout and not printed.stderr
    Path("report.html").unlink()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert "Permutation importance" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("length", "width"), [(200, 1000), (100_000, 3)])
def test_importance_finds_an_interaction_at_a_bounded_cost(length, width):
    values = np.random.default_rng(0).normal(size=(length, width))
    scored = []

    def predict(rows):
        scored.append(len(rows))
        differ = (rows[:, 1] > 0) != (rows[:, -1] > 0)
        return Prediction(np.eye(2)[differ.astype(int)], differ.astype(np.int64))

    schema = Schema(tuple(Column(str(at)) for at in range(width)), "class", ("a", "b"), 1)
    table = Table(schema, values, predict(values).classes, np.ones(length))
    ranking = permutation_importance(predict, table, seed=0)
    assert sum(scored[1:]) < 17_000 and len(scored) < 8
    assert {each.name for each in ranking.features[:2]} == {"1", str(width - 1)}
    assert [round(each.mean, 1) for each in ranking.features if each.mean] == [0.5, 0.5]


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 20)), min_size=1, max_size=200))
def test_calibration_bins_rise_and_ignore_row_order(pairs):
    truth, scores = np.array([t for t, _ in pairs]), np.array([s / 20 for _, s in pairs])
    points = calibration_points(truth, scores, np.ones(len(pairs)))
    assert (np.diff(points[0]) > 0).all()
    backwards = calibration_points(truth[::-1], scores[::-1], np.ones(len(pairs)))
    np.testing.assert_allclose(points, backwards)


def test_the_report_names_the_values_that_training_used(blend, nldt, ccea, tmp_path):
    for model, used in [(nldt, "populationone a"), (ccea, "population20"), (blend, "positive$x$")]:
        write_report(model, tmp_path / "report.html")
        text = Page((tmp_path / "report.html").read_text(encoding="utf-8")).text
        assert used in text and "not set" not in text
        assert f"The model is {model.fitted_.about.account}." in text


def test_an_effect_is_the_mean_probability_at_each_value():
    X = np.random.default_rng(0).normal(size=(60, 3))
    model = WekaClassifier("weka.classifiers.functions.Logistic", "-R 1", positive=True)
    table = model.fit(X, y := X[:, 0] > X[:, 1]).fitted_.labelled(X, y)
    up, down = effects(model.fitted_.predict, table, [0, 1], seed=0)
    assert (up.direction(1), down.direction(1)) == ("rises", "falls")
    expected = [model.predict_proba(np.c_[np.full(60, x), X[:, 1:]]).mean(axis=0) for x in up.grid]
    np.testing.assert_allclose(up.probabilities, expected)


def test_the_cohort_table_equals_pandas_and_quotes_no_lone_row(nldt, rows, names):
    X, y = rows
    table = nldt.fitted_.labelled(X, y)
    column = 1 + table.schema.labels.index(names[1])
    cells = {line.name: line.cells[column] for line in describe_cohort(table).lines}
    own = X[y == names[1]]
    assert cells["noise"] == "{:.3g} ({:.3g} to {:.3g})".format(
        *own.noise.quantile([0.5, 0.25, 0.75])
    )
    assert cells["missing"] == f"{own.noise.isna().sum()} ({own.noise.isna().mean():.0%})"
    assert cells["vale"].startswith(f"{(own[names[2]] == 'vale').sum()} (")
    few = describe_cohort(table.take(np.arange(4)))
    assert {cell for line in few.lines for cell in line.cells} == {"", "n/a"}


@given(st.integers(0, 1000))
def test_net_benefit_follows_its_definition(seed):
    rng, thresholds = np.random.default_rng(seed), np.array([0.1, 0.3, 0.8])
    truth, scores, weights = rng.random(30) < 0.4, rng.random(30).round(1), rng.uniform(1, 2, 30)
    expected = [
        np.average((scores >= cut) * np.where(truth, 1, -cut / (1 - cut)), weights=weights)
        for cut in thresholds
    ]
    assert net_benefit(truth, scores, weights, thresholds) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("meta.LogitBoost -I 100 -W a.meta.B -- -I 1 -W a.trees.C", "boosted trees, 100 rounds"),
        ("meta.RandomCommittee -I 30", "extremely randomised trees, 30"),
        ("meta.Bagging -W weka.classifiers.lazy.IBk -- -I", "bagged IBk models"),
        ("functions.Logistic -R 10 -M 60", "logistic regression, ridge 10"),
        ("trees.RandomForest -I 40 -depth 0", "random forest, 40 trees"),
        ("bayes.NaiveBayes -D", "naive Bayes, on binned values"),
        ("rules.NNge -G 5", "NNge"),
    ],
)
def test_a_learner_has_a_plain_name(line, words):
    classname, *options = line.split()
    assert plain_name(f"weka.classifiers.{classname}", options) == words
