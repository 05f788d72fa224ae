"""The readable protocol: its printed text is the model."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import linear_model
from sklearn.metrics import roc_auc_score

from omniga_weka import InputError, OmniGAClassifier, load, prepare, write_report
from omniga_weka.engine import pool
from omniga_weka.methods.omniga.inputs.clause_growth import grown_clauses
from omniga_weka.methods.omniga.inputs.readable_terms import readable_terms
from omniga_weka.methods.omniga.inputs.ridge import Ridge
from omniga_weka.methods.omniga.inputs.selection import Pilot, standardised
from omniga_weka.methods.omniga.inputs.survey import Survey
from omniga_weka.methods.omniga.inputs.teachers import held_rows


def cohort(rows, seed=0):
    """Five terms: a split, and two on either side of it."""
    random = np.random.RandomState(seed)
    X = pd.DataFrame(random.normal(size=(rows, 5)).round(2), columns=["a", "b", "c", "d", "e"])
    X["age"], X["site"] = random.randint(30, 91, rows), random.choice(["bay", "hill", "vale"], rows)
    score = np.where(X.age > 60, 2 * X.a - 1.5 * X.b, 3 * (X.site == "hill") - 1 - 2 * X.c)
    return X, np.where(score + random.logistic(size=rows) > 0, "case", "control")


def messy(rows, classes, seed=0):
    random = np.random.RandomState(seed)
    X = pd.DataFrame({"ldl": random.lognormal(4, 0.5, rows), "hdl": random.lognormal(3, 0.5, rows)})
    X["year"], X["treated"] = random.randint(2000, 2024, rows), random.randint(2, size=rows)
    X["site"] = random.choice(["bay", "hill", "vale", "moor", None], rows)
    X["crp"] = np.where(random.random(rows) < 0.3, np.nan, random.exponential(5, rows))
    score = 0.8 * X.ldl / X.hdl + 4 * X.crp.isna() + X.crp.fillna(3).clip(upper=6) / 2
    score += (
        0.1 * X.year - X.treated + 2 * X.site.isin(["bay", "moor"]) + random.logistic(size=rows)
    )
    X.loc[random.random(rows) < 0.03, "hdl"] = np.nan
    return X, pd.qcut(score, classes, labels=["low", "high", "top"][:classes]).astype(str)


def term_by_hand(text, X):
    if " and " in text:
        return np.prod([term_by_hand(part, X) for part in text.split(" and ")], axis=0)
    if found := re.fullmatch(r"(\w+) (?:= |in \{)([a-z, ]+)\}?", text):
        return X[found[1]].isin(found[2].split(", ")).to_numpy(float)
    text = re.sub(r"(\w+) is missing", r"\1 != \1", text).replace(" = ", " == ")
    value = eval(text, {"min": np.minimum, "max": np.maximum}, dict(X.items()))
    return value.replace(np.inf, np.nan).to_numpy(float)


def by_hand(printed, X):
    """Each class's probability, and the label, from nothing but the text."""
    scores, reached = {}, np.ones(len(X), dtype=bool)
    for line in printed.splitlines():
        term, *cells = re.split(r"\s{2,}", line.strip())
        if line.startswith("If "):
            reached = term_by_hand(line[3:], X) > 0
        elif line == "Otherwise":
            reached = ~reached
        elif term == "Term":
            labels = re.findall(r"Points for (\w+)", line)
        elif cells:
            value = np.ones(len(X)) if term == "(start)" else term_by_hand(term, X)
            value = np.where(np.isnan(value), float(cells[-1]), value)
            points = cells if term == "(start)" else cells[::2]
            for label, each in zip(labels, points, strict=False):
                scores[label] = scores.get(label, 0) + reached * value * float(each)
    odds = np.exp(pd.DataFrame(scores))
    return odds.div(1 + odds.sum(axis=1), axis=0)


@pytest.fixture(scope="module")
def planted():
    return OmniGAClassifier("readable").fit(*cohort(3000))


def test_it_finds_two_regimes_and_five_terms(planted):
    card, schema = planted.model_.scorecard, planted.schema_
    assert card.split.text(schema) == "age > 60"
    older, younger = (
        {x.term.text(schema): x.points[schema.positive] for x in each.lines} for each in card.cards
    )
    assert older == pytest.approx({"a": 2, "b": -1.5}, rel=0.15)
    assert younger == pytest.approx({"c": -2, "site = hill": 3}, rel=0.15)


def test_it_finds_a_clause_of_three_conditions_and_leaves_a_straight_effect_uncapped():
    random = np.random.RandomState(0)
    X = pd.DataFrame(random.randint(2, size=(1500, 6)), columns=list("abcdef"))
    X["dose"] = random.normal(size=1500).round(2)
    score = 5 * (X.a & X.c & (1 - X.e)) + 2 * X.dose - 1
    table = prepare(X, score + random.logistic(size=1500) > 0, groups=False).table
    terms = readable_terms(Survey(table, 9), 100, 2)
    assert {each.text(table.schema) for each in terms} == {"dose", "a = 1 and c = 1 and e = 0"}


@settings(max_examples=25)
@given(st.integers(0, 999), st.integers(3, 80))
def test_a_grown_clause_is_short_names_no_column_twice_and_holds_somewhere(noisy_table, seed, rows):
    table = noisy_table(rows=rows, seed=seed)
    clauses = grown_clauses(Survey(table, 9), np.arange(rows), np.random.RandomState(seed))
    assert len(set(clauses)) == len(clauses) and (clauses or rows < 10)
    for clause in clauses:
        assert len(set(clause.columns)) == len(clause.columns) <= 3
        assert 3 <= clause.of(table.values).sum() < rows


@pytest.mark.parametrize("factor", [250, 2.54])
def test_the_constant_ratio_of_one_measure_in_two_units_is_no_term(factor):
    random = np.random.RandomState(0)
    gifts = random.randint(1, 4, 300)
    X = pd.DataFrame({"gifts": gifts, "volume": factor * gifts})
    table = prepare(X, gifts + random.logistic(size=300) > 2, groups=False).table
    terms = readable_terms(Survey(table, 9), 100, 30)
    assert terms and not any("/" in each.text(table.schema) for each in terms)


@pytest.mark.parametrize("seed", range(3))
def test_near_copies_of_one_strong_effect_do_not_fill_the_model(seed):
    random = np.random.RandomState(seed)
    X = pd.DataFrame({"mg": random.normal(50, 10, 600).round(1)})
    X["grains"] = (X.mg / 64.8).round(3)
    table = prepare(X, 0.3 * (X.mg - 50) > random.logistic(size=600), groups=False).table
    terms = [each.text(table.schema) for each in readable_terms(Survey(table, 9), 100, 10)]
    assert len(terms) <= 4 and not {"mg", "grains"} <= set(terms)


@settings(max_examples=20)
@given(st.integers(0, 999), st.integers(2, 4), st.integers(1, 60))
def test_a_teacher_s_opinion_of_a_row_owes_nothing_to_its_fold_s_labels(seed, classes, width):
    random = np.random.RandomState(seed)
    features, weights = random.normal(size=(40, width)), random.uniform(0.5, 2, 40)
    targets, folds = np.eye(classes)[np.arange(40) % classes], held_rows(np.zeros(40), 5)
    ridge = Ridge(features, np.ones(width), weights)
    opinions = ridge.held_out(targets, 1.0, folds)
    centred = features - features.mean(axis=0)
    penalty = np.sum(centred**2 * weights[:, None]) / 40
    for held in folds:
        exact = linear_model.Ridge(penalty, fit_intercept=False)
        exact.fit(centred[~held], targets[~held] - targets[~held].mean(axis=0), weights[~held])
        expected = exact.predict(centred[held])[:, classes == 2 :]
        np.testing.assert_allclose(opinions[held], expected, atol=0.02)


def test_a_table_that_no_cut_divides_gets_one_node():
    X, y = cohort(40)
    assert OmniGAClassifier("readable", generations=0).fit(X, y).model_.scorecard.split is None


@pytest.mark.parametrize("seed", range(3))
def test_noise_gets_one_term_or_none(seed):
    X, y = cohort(300, seed)
    model = OmniGAClassifier("readable").fit(X, np.random.RandomState(seed).permutation(y))
    assert len(model.model_.scorecard.terms) <= 1 and not model.search_["better_than_chance"]


def test_the_printed_split_gives_the_predictions(planted):
    X, _ = cohort(500, seed=1)
    X.loc[:50, ["age", "a"]] = np.nan
    risk = by_hand(str(planted), X)["case"]
    np.testing.assert_allclose(risk, planted.predict_proba(X)[:, 0], atol=1e-12)
    threshold = float(re.search(r"threshold for case is ([\d.]+),", str(planted))[1])
    assert np.array_equal(risk >= threshold, planted.predict(X) == "case")


@pytest.mark.filterwarnings("ignore:.*far outside")
@pytest.mark.parametrize("classes", [2, 3])
def test_the_printed_terms_give_the_probabilities(classes):
    model = OmniGAClassifier("readable", max_terms=8, generations=0).fit(*messy(1200, classes))
    X, y = messy(400, classes, seed=1)
    X.loc[0, "hdl"] = 0
    ours = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    theirs = by_hand(str(model), X)
    np.testing.assert_allclose(theirs, ours[theirs.columns], atol=1e-12)
    assert 5 <= len(model.model_.scorecard.terms) <= 8
    assert "crp is missing" in str(model) and "ldl / hdl" in str(model)
    assert roc_auc_score(y == "low", ours["low"]) > 0.85


def test_scoring_needs_no_java_and_only_the_columns_in_use(planted, tmp_path, monkeypatch):
    X, _ = cohort(50, seed=2)
    planted.save(tmp_path / "model")
    monkeypatch.setattr(pool.Caller, "call", None)
    model = load(tmp_path / "model")
    assert np.array_equal(model.predict_proba(X.drop(columns=["d", "e"])), planted.predict_proba(X))
    with pytest.raises(InputError, match="'age'"):
        model.predict(X.drop(columns="age"))


def test_the_report_shows_the_loss_by_terms_and_the_picks(planted, tmp_path):
    write_report(planted, tmp_path / "page.html")
    page, (facts,) = (tmp_path / "page.html").read_text("utf-8"), planted.search_["classes"]
    assert "do not estimate its performance" in page and "age &gt; 60" in page and "5 of 5" in page
    losses = facts["loss_by_terms"]
    assert losses[0] == pytest.approx(np.log(2), abs=0.01) and losses[5] < losses[2] < losses[1]


def test_weights_and_groups_reach_the_fit():
    X, y = cohort(300)
    groups, cases = np.arange(300) // 3, y == "case"

    def mean_risk(weights):
        model = OmniGAClassifier("readable", max_terms=2, generations=0)
        return model.fit(X, y, weights, groups).predict_proba(X)[:, 0].mean()

    assert mean_risk(1 + 4 * cases) > mean_risk(None) + 0.2


@pytest.mark.parametrize(("protocol", "terms"), [("readable", 0), ("readable", 2.5), ("cv", 3)])
def test_a_bad_number_of_terms_is_named(protocol, terms):
    with pytest.raises(InputError, match="max_terms"):
        OmniGAClassifier(protocol, max_terms=terms).fit(*cohort(60))


def test_the_pilot_fit_converges_where_a_rare_class_lies_in_a_long_tail():
    size = np.random.RandomState(0).lognormal(0, 1.5, 2000)
    rare = size * np.random.RandomState(1).lognormal(0, 0.5, 2000) > 25
    feature = standardised(np.array([size > 20, size]), 30)
    pilot = Pilot(feature, np.eye(2)[rare.astype(int)], np.ones(2000))
    exact = linear_model.LogisticRegression(C=2 / 3).fit(feature.T, rare).predict_proba(feature.T)
    np.testing.assert_allclose(pilot.probabilities, exact, atol=0.05)
