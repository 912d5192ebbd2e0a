import numpy as np
import pytest

from sdtlang.errors import Error
from tests.runtime import density
from tests.runtime.tiny import CODE, DATA

POINT = {"x": (0.1, 1 / 7), "scale": np.pi}


@pytest.mark.parametrize("jacobian", [True, False])
def test_log_density_at_full_precision(jacobian):
    points = np.random.default_rng(1).normal(size=(5, 3))
    x, scale = points[:, :2], np.exp(points[:, 2])
    expected = -0.5 * ((x - DATA["centre"]) ** 2).sum(axis=1) - scale + jacobian * np.log(scale)
    found = density.log_density(CODE, DATA, points, jacobian, optimise=False)
    np.testing.assert_allclose(found, expected, rtol=1e-14)
    point = {"x": x[0], "scale": scale[0]}
    found = density.log_density_at(CODE, DATA, point, jacobian, optimise=False)
    assert found == pytest.approx(expected[0], rel=1e-14)


def test_variables_at_a_point():
    values = density.evaluate(CODE, DATA, POINT, optimise=False)
    assert list(values) == ["x", "scale", "doubled", "echo", "square"]
    assert values["echo"].tolist() == DATA["centre"]
    assert values["x"].tolist() == list(POINT["x"])
    np.testing.assert_allclose(values["doubled"], [2 * np.pi], rtol=1e-15)


def test_a_point_of_the_wrong_size():
    with pytest.raises(Error, match="3 parameters but 2"):
        density.log_density(CODE, DATA, [[0, 0]], optimise=False)
