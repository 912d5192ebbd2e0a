"""A few models that between them have every structure, on small simulated data."""

import numpy as np
import pandas as pd

import sdtlang


def trials():
    random = np.random.default_rng(3)
    # The first person has far more trials, so the whitening needs more than one bin.
    person = np.repeat(np.arange(6), [400, 12, 12, 12, 12, 12])
    size = len(person)
    frame = pd.DataFrame(
        {
            "id": person,
            "site": np.where(person < 3, "a", "b"),
            "item": random.integers(4, size=size),
            "x": np.arange(size) % 2,
            "age": random.choice([21.0, 30.0, 44.0], size),
            "dose": random.integers(4, size=size),
            "w": random.choice([0, 1, 1, 2.5], size),
        }
    )
    evidence = 1.2 * frame.x - 0.6 + random.normal(0, 0.6, 6)[person] + random.normal(size=size)
    return frame.assign(y=(evidence > 0) * 1, rating=np.digitize(evidence, [-1, 0, 0.8]) + 1)


MODELS = {
    # Bounds of each kind, constants, centring, an offset, mo(), and blocks of every make.
    "glmm": """
        y | weights(w) ~ x * age + mo(dose) + site + offset(age / 100) + I(age > 25) +
          (1 + x + scale(age) | id) + (0 + site | id) + (x || gr(item))
        signal(x)
        prior(normal(0, 2), coef = x, lb = 0)
        prior(logistic(0, 1), coef = siteb, ub = 3)
        prior(constant(0.01), coef = "x:age")
        prior(uniform(-1, 1), coef = "Iage>25TRUE")
        prior(lkj(3), class = cor, group = id)
        prior(constant(0.3), class = sd, group = item, coef = x)
        prior(gamma(2, 4), class = sd, group = item, coef = Intercept)
        prior(uniform(0, 3), class = sd, group = id, coef = x)
        prior(exponential(2), class = sd, group = id, coef = sitea)
        prior(lognormal(-1, 1), class = sd, group = id, coef = siteb)
        prior(cauchy(0, 1), class = sd, group = id, coef = Intercept)
    """,
    "cumulative": """
        rating | thres(gr = site) ~ x + age + (x |s| gr(id, by = site))
        disc ~ 0 + x + (0 + x |s| gr(id, by = site))
        family(cumulative(probit))
        signal(x)
    """,
    "ratings": """
        rating ~ sdt(x)
        dprime ~ 1 + (1 |s| id)
        criterion ~ site + (1 |s| id) + (1 | item)
        sigma ~ 1
        spacing ~ site + (1 | id)
    """,
    "lapses": """
        y ~ lapse / 2 + (1 - lapse) * Phi(dprime * x - c)
        dprime + c ~ 1 + (1 | id)
        lapse ~ 1
        prior(beta(2, 10), nlpar = lapse, lb = 0, ub = 1)
    """,
}


def program(name):
    return sdtlang.compile(MODELS[name], trials())
