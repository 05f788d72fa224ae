from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.metrics import f1_score

from omniga_weka import (
    InputError,
    OmniGAClassifier,
    TunedWekaClassifier,
    WekaError,
    gain_ratios,
    load,
)
from omniga_weka.core.records import to_plain
from omniga_weka.core.splits import holdout_rows
from omniga_weka.methods.omniga import paper
from omniga_weka.methods.omniga.settings import load_settings


@pytest.fixture(scope="module")
def table(noisy_table):
    return noisy_table(rows=160, positive_share=0.15)


def fit(table, settings, protocol="paper", **parameters):
    model = OmniGAClassifier(protocol, settings=settings, **{"n_jobs": 2, **parameters})
    return model.fit(table.values, table.classes)


def changed(settings, protocol, **changes):
    return {protocol: settings[protocol] | changes}


@pytest.mark.parametrize("protocol", ["paper", "cv", "readable"])
def test_workers_and_reuse_change_no_bit(protocol, table, small_search, noisy_table):
    new_rows = noisy_table(seed=1).values
    reference = fit(table, small_search, protocol)
    alone = fit(table, small_search, protocol, n_jobs=1)
    afresh = fit(table, small_search, protocol, reuse=False)
    for other in (alone, afresh):
        assert other.search_ == reference.search_
        assert str(other) == str(reference)
        assert np.array_equal(other.predict_proba(new_rows), reference.predict_proba(new_rows))
    assert afresh.work_.nodes_trained == afresh.work_.nodes_asked
    assert protocol == "cv" or afresh.work_.nodes_trained > reference.work_.nodes_trained
    assert str(fit(table, small_search, protocol, random_state=1)) != str(reference)


@pytest.mark.parametrize("scheme", paper.SCHEMES)
def test_the_stored_model_repeats_its_validation_score(scheme, table, small_search, monkeypatch):
    def with_every_add_on(candidate, _):
        return (
            candidate.scheme == scheme,
            len(candidate.search.encoding.fixed_addons),
            candidate.score,
        )

    monkeypatch.setattr(paper._Candidate, "merit", with_every_add_on)
    model = fit(table, small_search)
    (facts,) = model.search_["classes"]
    validation = table.take(holdout_rows(table, seed=0))
    assert (facts["scheme"], facts["addons"]) == (scheme, ["smote", "es", "dl"])
    assert facts["validation_score"] == f1_score(
        validation.classes, model.predict(validation.values)
    )
    assert facts["best_by_generation"] == sorted(facts["best_by_generation"])
    for _, node in model.model_.ensembles[0].members[0].trees[0].walk():
        # Synthetic rows would show as children that outnumber their parent.
        assert sum(child.rows for child in node.children if child) <= node.rows


@pytest.mark.parametrize("classes", [2, 3])
def test_the_winner_is_the_best_finalist(classes, table, small_search, tmp_path):
    labels = table.classes + (classes - 2) * 2 * (table.values[:, 2] > 0.8) * (1 - table.classes)
    settings = changed(small_search, "paper", addons=["es", "dl"], generations=1)
    plain = OmniGAClassifier("paper", settings=settings).fit(table.values, labels)
    model = clone(plain).set_params(keep_finalists=True).fit(table.values, labels)
    assert str(model) == str(plain) and plain.finalists_ == {}
    finalists = model.finalists_
    assert set(finalists) == {"none", "es", "dl", "es+dl", *paper.SCHEMES}
    for place, winner in enumerate(model.search_["classes"]):
        facts = {name: each.search_["classes"][place] for name, each in finalists.items()}
        assert facts["vote"]["scheme"] == "vote" and facts["es+dl"]["addons"] == ["es", "dl"]
        assert facts[winner["scheme"]] == facts["+".join(winner["addons"]) or "none"] == winner
        assert winner["validation_score"] == max(f["validation_score"] for f in facts.values())
    finalists["forest"].save(tmp_path / "forest")
    assert np.array_equal(
        load(tmp_path / "forest").predict_proba(table.values),
        finalists["forest"].predict_proba(table.values),
    )


@pytest.mark.parametrize("positive", [0, 1])
def test_a_baseline_s_tuned_threshold_decides_and_is_saved(positive, table, tmp_path):
    labels = table.classes if positive else 1 - table.classes
    model = TunedWekaClassifier("Logistic", positive=positive, tune_threshold=True)
    model.fit(table.values, labels)
    model.save(tmp_path / "tuned")
    chosen = load(tmp_path / "tuned").predict(table.values) == positive
    probability = model.predict_proba(table.values)[:, positive]
    assert np.array_equal(chosen, probability >= model.model_.threshold)
    assert chosen.sum() > (probability > 0.5).sum()
    held_out = holdout_rows(replace(table, classes=labels), seed=0)
    assert model.validation_score_ == f1_score(table.classes[held_out], chosen[held_out])
    with pytest.raises(InputError, match="two classes"):
        model.fit(table.values, np.arange(len(table)) % 3)


def test_gain_ratios_are_named_and_find_the_signal():
    X = pd.DataFrame({"noise": np.arange(40) % 2 + 0.5, "dose": np.arange(40) ** 1.5})
    merits = gain_ratios(X, np.arange(40) >= 20)
    assert merits.to_dict() == pytest.approx({"noise": 0, "dose": 1})


def test_ties_go_to_the_simplest_model(small_search):
    X = np.concatenate([np.arange(30), 100 + np.arange(30)])[:, np.newaxis]
    model = OmniGAClassifier("paper", settings=changed(small_search, "paper", depth=1))
    (facts,) = model.fit(X, np.arange(60) // 30).search_["classes"]
    assert (facts["validation_score"], facts["scheme"], facts["addons"]) == (1, "tree", [])


def test_preparation_never_sees_the_validation_rows(noisy_table, small_search):
    table = noisy_table(columns=12)
    settings = changed(small_search, "paper", max_features=3)
    validation = holdout_rows(table, seed=0)

    def preparation():
        tuned = TunedWekaClassifier("J48", settings=settings)
        tuned.fit(table.values, table.classes, groups=False)
        return to_plain(tuned.model_.preparation)

    before = preparation()
    table.values[validation] = 1000 * table.classes[validation, np.newaxis]
    assert preparation() == before
    assert before["columns"] == [0, 1, 2]  # Only the first has any merit, and ties go by order.


@pytest.mark.parametrize("protocol", ["paper", "cv"])
def test_a_wide_table_s_kept_columns_are_ranked(protocol, small_search):
    X, y = np.random.RandomState(0).normal(size=(120, 40)), np.arange(120) % 2
    X[:, [33, 7]] += np.outer(y, [4, 2])
    settings = changed(small_search, protocol, max_features=2, population=2, generations=0)
    model = OmniGAClassifier(protocol, settings=settings).fit(X, y)
    assert "from the most telling alone: x33, x7" in str(model)
    X[:, 8:33] = 0
    assert model.score(X, y) > 0.95


def test_a_baseline_is_the_best_of_its_grid_on_the_same_validation_rows(table):
    def tuned(*ridges):
        settings = {"paper": {"learners": {"Logistic": {"baseline": {"ridge": list(ridges)}}}}}
        return TunedWekaClassifier("Logistic", settings=settings).fit(table.values, table.classes)

    best, validation = tuned(1e6, 0.5), table.take(holdout_rows(table, seed=0))
    assert best.options_.startswith("-R 0.5")
    assert best.validation_score_ == f1_score(validation.classes, best.predict(validation.values))
    assert best.validation_score_ > tuned(1e6).validation_score_


def test_a_deeper_tree_wins_where_regimes_need_different_models():
    X = np.random.RandomState(0).normal(size=(1600, 8))
    y = np.where(X[:, 0] > 0.3, X[:, 1:5].sum(axis=1), -X[:, 1:5].sum(axis=1)) > 0

    def accuracy(**changes):
        node = {"learner": "Logistic"}
        trees = [[node], [node | {"addons": ["regimes"]}, node, node]][: changes.get("depth")]
        settings = {"first_generation": trees, "population": 2, "generations": 0, **changes}
        others = {each.name for each in load_settings("cv", None, 600, 1).learners} - {"Logistic"}
        settings["learners"] = {name: {"enabled": False} for name in others}
        model = OmniGAClassifier(settings={"cv": settings})
        return model.fit(X[:600], y[:600]).score(X[600:], y[600:])

    assert accuracy() > 0.93 > accuracy(depth=1) + 0.05


def test_cv_predicts_by_its_tuned_threshold(table, small_search):
    model = fit(table, small_search, "cv", metric="balanced_accuracy")
    threshold = model.model_.blend.thresholds[0]
    assert threshold < 0.35
    chosen = model.predict_proba(table.values)[:, 1] >= threshold
    assert np.array_equal(model.predict(table.values), chosen)


def test_weights_count_but_their_scale_does_not(table, small_search):
    def probabilities(weights):
        model = OmniGAClassifier(settings=small_search, generations=0)
        return model.fit(table.values, table.classes, weights).predict_proba(table.values)[:, 1]

    weights = 1 + 3 * table.classes
    assert np.array_equal(probabilities(weights), probabilities(weights / 1024))
    assert probabilities(weights).mean() > probabilities(None).mean() + 0.05


def test_any_weka_classifier_can_sit_in_a_node(table, small_search, caplog):
    others = ["Logistic", "NaiveBayes", "J48", *small_search["cv"]["learners"]]
    learners = {name: {"enabled": False} for name in others}
    learners["IBk"] = {
        "classname": "weka.classifiers.lazy.IBk",
        "options": "-K {neighbours}",
        "parameters": {"neighbours": [3, 5, 9]},
    }
    model = fit(table, changed(small_search, "cv", learners=learners), "cv")
    assert "nearest neighbours" in str(model)
    assert model.search_["holds_rows"]
    assert "holds training rows" in caplog.text
    assert model.score(table.values, table.classes) > 0.75


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"papre": {}}, "papre"),
        ({"paper": {"populaton": 5}}, "populaton"),
        ({"paper": {"mutation": [2]}}, "paper.mutation"),
        ({"paper": {"learners": {"New": {}}}}, "classname"),
        ({"paper": {"learners": {"J48": {"parameters": {"leaves": [2]}}}}}, "leaves"),
        ({"paper": {"learners": {"J48": {"options": "-C {confidence} -M {leaf} {x}"}}}}, "'x'"),
        ({"paper": {"learners": {"J48": {"parameters": {"confidence": [0.2, 0.9]}}}}}, "-C"),
        ({"cv": {"learners": {"J48": {"inputs": {"shape": ["round"]}}}}}, "inputs.shape"),
        ("absent.toml", "absent.toml"),
    ],
)
def test_a_bad_setting_is_named(settings, named, table):
    with pytest.raises((InputError, WekaError), match=named):
        fit(table, settings, "cv" if "cv" in settings else "paper")


def test_a_first_generation_may_name_a_value_that_no_table_has(table):
    others = {each.name for each in load_settings("cv", None, 160, 1).learners} - {"Logistic"}
    trees = [[{"learner": "Logistic", "ridge": ridge, "columns": 2}] for ridge in (30, 100)]
    settings = {"first_generation": trees, "learners": {x: {"enabled": False} for x in others}}
    text = str(fit(table, {"cv": settings}, "cv", population=2, generations=0))
    assert "ridge 30" in text and "the best 2 columns" in text
