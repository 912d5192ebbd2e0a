from itertools import product

import numpy as np
import pytest
from scipy import stats

from sdtlang.studies.uniformity import band, cumulative_counts, p_value


def test_the_p_value_is_exact():
    samples = np.array(list(product(range(4), repeat=6)))
    below = (samples[:, :, None] < np.arange(1, 4)).sum(axis=1)
    law = stats.binom(6, np.arange(1, 4) / 4)
    statistic = np.minimum(1, 2 * np.minimum(law.cdf(below), law.sf(below - 1))).min(axis=1)
    for at in range(0, len(samples), 97):
        expected = (statistic <= statistic[at] * (1 + 1e-9)).mean()
        assert p_value(samples[at], 4) == pytest.approx(expected)


def test_uniform_ranks_leave_the_band_as_often_as_it_says():
    low, high = band(200, 20, 0.05)
    ranks = np.random.default_rng(1).integers(20, size=(20_000, 200))
    counts = np.array([cumulative_counts(each, 20) for each in ranks])
    assert ((counts < low) | (counts > high)).any(axis=1).mean() == pytest.approx(0.05, abs=0.006)


@pytest.mark.parametrize(("shift", "scale"), [(0.5, 1), (0, 0.6), (0, 2), (9, 1)])
def test_a_biased_narrow_or_wide_posterior_is_found_out(shift, scale):
    rng = np.random.default_rng(1)
    ranks = (rng.normal(shift, scale, (19, 200)) < rng.normal(size=200)).sum(axis=0)
    assert 0 <= p_value(ranks, 20) < 0.001
