import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from omniga_weka.core.splits import cross_validation_rows, holdout_rows, outer_splits
from omniga_weka.core.table import Column, Schema, Table


def table_of(classes, groups=None):
    schema = Schema((Column("x"),), "y", tuple(map(str, np.unique(classes))), 1)
    return Table(schema, np.zeros((len(classes), 1)), classes, np.ones(len(classes)), groups)


@pytest.mark.parametrize("seed", range(20))
def test_three_positive_groups_of_twenty_reach_both_sides_of_every_split(seed):
    groups = np.repeat(np.arange(20), np.random.RandomState(seed).randint(1, 30, 20))
    table = table_of((groups < 3).astype(int), groups)
    folds = cross_validation_rows(table, 5, seed)
    assert len(folds) == 3 and sorted(np.concatenate(folds)) == list(range(len(table)))
    for rows in [*folds, holdout_rows(table, seed)]:
        assert set(table.classes[rows]) == set(np.delete(table.classes, rows)) == {0, 1}
        assert not set(groups[rows]) & set(np.delete(groups, rows))


@pytest.mark.parametrize("seed", range(20))
def test_groups_of_mixed_classes_fill_every_fold(seed):
    random = np.random.RandomState(seed)
    groups = np.repeat(np.arange(8), random.randint(2, 40, 8))
    classes = ((groups < 5) & (np.diff(groups, prepend=-1) > 0) | (groups == 0)).astype(int)
    folds = cross_validation_rows(table_of(classes, groups), 5, seed)
    assert [set(classes[rows]) for rows in folds] == [{0, 1}] * 5


def test_a_class_within_one_group_stays_in_training():
    groups = np.arange(40) // 4
    table = table_of((groups == 0).astype(int), groups)
    assert not any(table.classes[holdout_rows(table, seed)].any() for seed in range(5))


def test_without_groups_the_folds_are_scikit_learn_s():
    table = table_of(np.arange(50) % 3)

    def theirs(random):
        splitter = StratifiedKFold(4, shuffle=True, random_state=random)
        return [test.tolist() for _, test in splitter.split(table.values, table.classes)]

    assert [rows.tolist() for rows in cross_validation_rows(table, 4, 7)] == theirs(7)
    random = np.random.RandomState(7)
    outer = [test.tolist() for _, test in outer_splits(table, 4, 2, 7)]
    assert outer == theirs(random) + theirs(random)
