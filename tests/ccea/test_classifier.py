import doctest
import io
import json
import pickle
import re
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from omniga_weka import CCEAClassifier, InputError, load
from omniga_weka.methods.ccea import estimator as ccea


def quick(**settings):
    return CCEAClassifier(**{"population": 30, "generations": 20, "positive": "ill", **settings})


def patients(rows=300, seed=0):
    """Ill with a high dose in the north, or a low dose in the south: no main effect."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "dose": rng.choice([*range(10, 49, 2), *range(52, 91, 2)], rows).astype(float),
            "site": rng.choice(["north", "south"], rows),
            "noise": rng.normal(size=rows),
        }
    )
    ill = (X.dose > 50) == (X.site == "north")
    return X, pd.Series(np.where(ill, "ill", "well"), name="state")


@pytest.fixture(scope="module")
def model():
    return quick(generations=40, permutations=19).fit(*patients())


def test_the_docstring_example_runs():
    assert doctest.testmod(ccea) == (0, 3)


def test_an_interaction_is_found_and_printed_in_the_users_words(model):
    found = model.archive_.query("in_model")
    assert set(found.clause) == {"dose > 50 AND site = north", "dose <= 50 AND site = south"}
    assert found.significant.all()
    assert found.accuracy.tolist() == [1, 1]
    assert found.coverage.sum() == pytest.approx(1)
    assert "THEN state = ill\nELSE state = well" in str(model)


def test_ranges_reach_beyond_the_training_values_and_missing_values_never_match(model):
    X = pd.DataFrame({"dose": [500, -5, np.nan], "site": ["north", "south", "north"], "noise": 0})
    assert model.predict(X).tolist() == ["ill", "ill", "well"]
    assert model.predict_proba(X)[:, 0].round(1).tolist() == [1, 1, 0]


@pytest.mark.filterwarnings("ignore::omniga_weka.DataWarning")
def test_a_two_valued_column_prints_its_value_and_the_text_is_the_model():
    X, y = patients()
    coded = quick(generations=40).fit(X.assign(site=(X.site == "north") * 1), y)
    clauses = re.findall(r"(?m)^(?:IF|OR) (.*?)  \[", str(coded))
    assert set(clauses) == {"dose > 50 AND site = 1", "dose <= 50 AND site = 0"}
    grid = [[10, 50, 50.001, np.nan], [0, 1, 0.3, 2, -1, np.nan], [0]]
    new = pd.MultiIndex.from_product(grid, names=X.columns).to_frame(index=False)
    followed = new.eval(" or ".join(clauses).replace(" AND ", " and ").replace(" = ", " == "))
    assert followed.tolist() == (coded.predict(new) == "ill").tolist()


def test_nothing_is_called_significant_without_permutations():
    untested = quick().fit(*patients())
    assert "significant" not in str(untested).lower() + " ".join(untested.archive_.columns)


def test_a_saved_model_equals_the_original(model, tmp_path):
    model.save(tmp_path / "model.omniga")
    X, _ = patients(seed=1)
    for copy in (load(tmp_path / "model.omniga"), pickle.loads(pickle.dumps(model))):
        assert copy.model_ == model.model_
        assert copy.archive_.equals(model.archive_)
        assert np.array_equal(copy.predict_proba(X), model.predict_proba(X))


def test_a_saved_model_holds_no_training_value_and_nothing_for_each_row(tmp_path):
    X = np.random.default_rng(0).normal(size=(1000, 3))
    quick(positive=True, bin_size=5).fit(X, X[:, 0] * X[:, 1] > 0).save(tmp_path / "model.omniga")
    numbers = []
    with zipfile.ZipFile(tmp_path / "model.omniga") as saved:
        for name in saved.namelist():
            json.loads(saved.read(name), parse_float=numbers.append, parse_int=numbers.append)
    assert 50 < len(numbers) < 400
    assert not np.isin(np.array(numbers, dtype=float), X).any()


def test_the_model_depends_on_the_seed_and_not_on_the_order_of_rows():
    X, y = patients()
    first = quick().fit(X, y).model_
    assert quick().fit(X[::-1], y[::-1]).model_ == first
    assert quick(random_state=1).fit(X, y).model_ != first


def test_whole_weights_equal_repeated_rows():
    X, y = patients(100)
    weights = np.random.default_rng(0).integers(1, 5, size=100)
    rows = np.repeat(np.arange(100), weights)
    assert quick().fit(X, y, weights).model_ == quick().fit(X.iloc[rows], y.iloc[rows]).model_


def test_fractional_weights_decide_between_two_rules():
    X = pd.DataFrame({"a": ["x", "y"] * 40})
    y = ["ill", "well"] * 20 + ["well", "ill"] * 20
    weights = np.repeat([0.009, 0.001], 40)
    assert quick().fit(X, y, weights).archive_.clause.tolist() == ["a = x"]
    assert quick().fit(X, y, weights[::-1]).archive_.clause.tolist() == ["a = y"]


def test_each_of_several_classes_gets_its_own_rules():
    X, y = load_iris(return_X_y=True)
    several = quick(positive=None).fit(X[::2], y[::2])
    assert set(several.archive_.query("in_model").label) == {"0", "1", "2"}
    assert several.score(X[1::2], y[1::2]) > 0.9
    assert len(several.plot_importance().axes) == 4


def test_any_one_of_many_categories_can_be_a_rule():
    X = pd.DataFrame({"town": [f"t{number:03}" for number in range(100)] * 10})
    y = np.where(X.town == "t077", "ill", "well")
    model = quick().fit(X, y, keep=["town"])
    assert model.archive_.query("in_model").clause.tolist() == ["town = t077"]


@pytest.mark.parametrize("column", [[1.0] * 12, [0.0, 1.0] * 6])
@pytest.mark.parametrize("positive", ["ill", "well"])
def test_with_nothing_to_find_the_commoner_label_is_predicted(column, positive):
    X, y = np.array([column]).T, ["ill"] * 4 + ["well"] * 8
    empty = quick(positive=positive, permutations=19, generations=2).fit(X, y)
    assert empty.archive_.empty
    assert empty.importance().empty
    assert set(empty.predict(X)) == {"well"}
    assert "No rule was found" in str(empty)
    empty.plot_importance(X, y).savefig(io.BytesIO())


def test_importance_names_the_features_of_the_interaction(model):
    assert set(model.importance().query("important").feature) == {"dose", "site"}
    assert not model.importance(rows=1.0).important.any()
    with pytest.raises(InputError, match=r"multiple of 0\.05"):
        model.importance(share=0.33)


def test_the_heat_map_of_given_rows_agrees_with_the_stored_importance(model):
    X, y = patients()
    axes = model.plot_importance(X, y).axes[0]
    shares = axes.images[0].get_array()
    importance = model.importance()
    assert shares.shape == (len(importance), (y == "ill").sum())
    assert [name.get_text() for name in axes.get_yticklabels()] == importance.feature.tolist()
    assert (shares >= 0.5).mean(axis=1).tolist() == pytest.approx(importance.rows, abs=1e-6)
    with pytest.raises(InputError, match="both X and y"):
        model.plot_importance(X)


def test_names_in_the_heat_map_are_text_and_not_formulas():
    X, y = patients()
    odd = quick().fit(X.rename(columns={"dose": r"$\nope$"}), y.rename(r"$\bad$"))
    figure = odd.plot_importance()
    figure.savefig(io.BytesIO())
    assert r"$\nope$" in [name.get_text() for name in figure.axes[0].get_yticklabels()]


def test_progress_rises_to_its_total():
    calls = []
    quick(generations=3, permutations=19, progress=lambda *call: calls.append(call)).fit(
        *patients()
    )
    assert calls == sorted(calls)
    assert calls[-1] == (63, 63)


@pytest.mark.parametrize(
    "setting",
    [
        {"population": 1},
        {"generations": 0},
        {"max_order": "3"},
        {"bin_size": 2.5},
        {"sensitivity": "yes"},
        {"parsimony": -1},
        {"level": 5},
        {"permutations": 10},
    ],
    ids=str,
)
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        quick(**setting).fit(*patients(20))


@pytest.mark.parametrize("rows", [5, 6, 7, 8])
def test_no_clause_describes_the_only_row_of_a_class(rows):
    X = np.arange(rows, dtype=float)[:, None]
    assert quick(generations=2).fit(X, ["ill"] + ["well"] * (rows - 1)).archive_.empty
