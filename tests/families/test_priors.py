import numpy as np
import pytest
from scipy import integrate

from sdtlang.families.priors import DISTRIBUTIONS, Prior


def example(name):
    count = len(DISTRIBUTIONS[name].arguments)
    return Prior(name, (0.0, 1.0) if name == "uniform" else (3.0, 1.5, 0.7)[:count])


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_the_kernel_is_scipys_density_up_to_a_constant(name):
    prior, points = example(name), np.array([0.1, 0.4, 0.9])
    difference = prior.log_kernel(points) - np.log([prior.density(x) for x in points])
    assert np.ptp(difference) < 1e-10


@pytest.mark.parametrize("name", DISTRIBUTIONS)
def test_quantiles_invert_the_density_within_bounds(name):
    prior = example(name)
    point = prior.quantile(np.array(0.3), 0.2, 0.8)
    assert integrate.quad(prior.density, 0.2, point, (0.2, 0.8))[0] == pytest.approx(0.3)
