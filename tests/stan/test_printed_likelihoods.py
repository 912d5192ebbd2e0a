"""One Stan program holds every likelihood as printed for the fast path, to set beside SciPy's."""

import numpy as np
import pytest

from sdtlang.expr import evaluate, refs
from sdtlang.ir import IR, Predictor, Rows
from sdtlang.optimize.linearise import data_slot, input_slot, linearise
from sdtlang.stan.printer import Text, number, print_expression
from tests.families.oracle import EXAMPLES, SIGNAL, VALUES, P
from tests.runtime import density

POINTS = [(VALUES, 0.0), (VALUES, 1.0), ({k: 0.8 * v for k, v in VALUES.items()}, 1.0)]
INPUTS = {P[name]: np.array([values[name] for values, _ in POINTS]) for name in VALUES}
INPUTS[SIGNAL] = np.array([signal for _, signal in POINTS])


def vector(values):
    return Text(f"([{', '.join(map(number, np.broadcast_to(values, len(POINTS))))}]')", True)


def printed(likelihood):
    """For each category, a Stan block's declarations and its expression."""
    read = [ref.name for ref in refs(*likelihood.probabilities) if ref.kind == "predictor"]
    rows = Rows({}, {}, (), {}, np.empty((0, 0)))
    ir = IR((), (), tuple(Predictor(name, ()) for name in read), (), likelihood, (), rows)
    for shape, readings in linearise(ir).items():
        for reading in readings:
            names = {data_slot(i): vector(evaluate(d, INPUTS)) for i, d in enumerate(reading.data)}
            for i, linear in enumerate(reading.inputs):
                whole = sum((s * part for part, s in linear.slopes.items()), linear.intercept)
                names[input_slot(i)] = vector(evaluate(whole, INPUTS))
            yield reading.category, *print_expression(shape, names, str(len(POINTS)))


@pytest.mark.full
def test_every_printed_likelihood_equals_scipy():
    lines, expected = [], {}
    for at, example in enumerate(EXAMPLES):
        truth = np.log([example.probabilities(values, signal) for values, signal in POINTS])
        for category, declarations, value in printed(example.likelihood):
            name = f"example{at}_category{category}"
            lines += [f"vector[3] {name};", "{", *declarations, f"{name} = {value};", "}"]
            expected[name] = truth[:, category]
    code = "parameters { real x; } generated quantities {\n" + "\n".join(lines) + "\n}"
    found = density.evaluate(code, {}, {"x": 0}, optimise=False)
    assert len(expected) == sum(len(example.likelihood.probabilities) for example in EXAMPLES)
    for name, truth in expected.items():
        assert np.ptp(found[name] - truth) < 1e-9, name  # a shape leaves out a constant
