import numpy as np
from sklearn.metrics import recall_score, roc_auc_score

from omniga_weka import NLDTClassifier, load


def overlapping(rows, every, seed):
    y = np.arange(rows) % every == 0
    return np.random.RandomState(seed).normal(np.outer(y, [1, 0, 0])), y


def test_a_minority_that_is_nowhere_the_majority_is_found(tmp_path):
    (X, y), (new, truth) = overlapping(2000, 20, seed=0), overlapping(8000, 20, seed=1)
    NLDTClassifier(generations=5).fit(X, y).save(tmp_path / "model")
    tree = load(tmp_path / "model")
    assert roc_auc_score(truth, tree.predict_proba(new)[:, 1]) > 0.62  # One cut can reach 0.69.
    assert recall_score(truth, tree.predict(new)) > 0.3
    assert abs(tree.predict_proba(X)[:, 1].mean() - 0.05) < 0.005
    assert NLDTClassifier(generations=5, balance=False).fit(X, y).predict(new).mean() < 0.01


def test_classes_within_two_to_one_get_the_paper_s_tree():
    X, y = overlapping(150, 3, seed=0)
    ours, papers = (NLDTClassifier(generations=3, balance=on).fit(X, y) for on in (True, False))
    assert ours.model_ == papers.model_
