import numpy as np
import pytest
from scipy.stats import ranksums

from omniga_weka.assess.estimates import folds_beat_chance
from omniga_weka.core.chance import beats_chance, lead_over_chance


def test_two_classes_give_the_rank_sum_test():
    classes = (np.arange(300) < 60).astype(int)
    scores = np.random.RandomState(0).random(300) * 0.9 + 0.1 * classes
    found = lead_over_chance(np.column_stack([1 - scores, scores]), classes, np.ones(300), None)
    assert found == pytest.approx(ranksums(scores[:60], scores[60:]).statistic, rel=0.01)


@pytest.mark.parametrize("count", [2, 4])
@pytest.mark.parametrize("copies", [1, 10])
def test_noise_seldom_beats_chance_however_often_it_is_copied(count, copies):
    random, groups = np.random.RandomState(0), np.repeat(np.arange(80), copies)
    weights = random.uniform(0.2, 3, 80)[groups]
    draws = (random.dirichlet(np.ones(count), 80)[groups] for _ in range(200))
    assert np.mean([beats_chance(each, groups % count, weights, groups) for each in draws]) < 0.06


def test_five_folds_need_a_mean_lead_of_1_31_standard_errors():
    assert [folds_beat_chance(np.full(5, lead), 5) for lead in (1.31, 1.32)] == [False, True]


def test_a_perfect_ranking_beats_chance_and_a_constant_does_not():
    classes, weights = np.arange(30) % 3, np.ones(30)
    assert beats_chance(np.eye(3)[classes], classes, weights, None, selected=True)
    assert not beats_chance(np.full((30, 3), 1 / 3), classes, weights, None)
