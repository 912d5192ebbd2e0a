"""Every likelihood again, straight from its textbook equation with scipy.stats."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import integrate, stats
from scipy.special import expit

from sdtlang import families
from sdtlang.expr import ZERO, Const, apply, covariate, exp, inv_logit, predictor

DISTRIBUTIONS = {
    "normal": stats.norm,
    "logistic": stats.logistic,
    "gumbel_min": stats.gumbel_l,
    "gumbel_max": stats.gumbel_r,
}
LINKS = {"probit": stats.norm, "logit": stats.logistic, "cloglog": stats.gumbel_l}
VALUES = {
    "dprime": 1.3, "criterion": 0.25, "sigma": 0.3, "lapse": -2.0, "recollection": -0.8,
    "attention": 0.9, "mratio": -0.4, "gap1": -0.5, "gap2": -1.0, "gap3": -0.2, "gap4": -0.7,
}  # fmt: skip
P = {name: predictor(name) for name in VALUES}
SIGNAL = covariate("signal")


@dataclass
class Example:
    name: str
    likelihood: families.Likelihood
    probabilities: object  # of the parameter values and the signal


def cuts_around(centre, v, count):
    cuts = np.concatenate([[0], np.cumsum([np.exp(v[f"gap{j}"]) for j in range(1, count - 1)])])
    return centre + cuts - np.median(cuts)


def detection(count, on=(), **options):
    noise = DISTRIBUTIONS[options.get("noise", "normal")]

    def probabilities(v, x):
        d = np.exp(v["dprime"]) if options.get("link_dprime") == "log" else v["dprime"]
        c = v["criterion"] - (d / 2 if options.get("origin") == "noise" else 0)

        def ratings(d, cuts):  # on an axis with the stimuli at ±d/2
            edges = np.concatenate([[-np.inf], cuts, [np.inf]])
            p = unattended = np.diff(noise(-d / 2).cdf(edges))
            if x:
                p = np.diff(noise(d / 2, np.exp(v["sigma"]) if "sigma" in on else 1).cdf(edges))
                if "attention" in on:
                    p = expit(v["attention"]) * p + (1 - expit(v["attention"])) * unattended
                if "recollection" in on:
                    r = expit(v["recollection"])
                    p = (1 - r) * p + r * np.eye(len(p))[-1]
            return p

        if "mratio" in on:
            m = np.exp(v["mratio"])
            star = m * c if options.get("meta_criterion") == "relative" else c
            sides = ratings(m * d, cuts_around(star, v, count)).reshape(2, -1)
            p = (sides / sides.sum(axis=1, keepdims=True) * ratings(d, [c])[:, None]).ravel()
        else:
            p = ratings(d, cuts_around(c, v, count))
        lapse = expit(v["lapse"]) if "lapse" in on else 0
        return (1 - lapse) * p + lapse / count

    parameters = {name: P[name] for name in ("dprime", "criterion", *on)}
    gaps = [f"gap{j}" for j in range(1, count - 1)]
    name = "-".join(["sdt", str(count), *on, *options.values()])
    return Example(name, families.detection(parameters, gaps, SIGNAL, **options), probabilities)


def forced_choice(m, on=()):
    def probabilities(v, _):
        def density(e):
            return stats.norm.pdf(e - v["dprime"]) * stats.norm.cdf(e) ** (m - 1)

        correct = integrate.quad(density, -12, 18, epsabs=1e-13)[0]
        lapse = expit(v["lapse"]) if on else 0
        correct = (1 - lapse) * correct + lapse / m
        return [1 - correct, correct]

    likelihood = families.forced_choice({n: P[n] for n in ("dprime", *on)}, Const(m), [m])
    return Example(f"mafc-{m}{'-lapse' * bool(on)}", likelihood, probabilities)


def cumulative(link, disc):
    def probabilities(v, x):
        cuts = np.array([-np.inf, v["gap2"], v["gap1"], v["criterion"], np.inf])
        return np.diff(LINKS[link].cdf(np.exp(v["sigma"] * disc) * (cuts - x * v["dprime"])))

    thresholds = [P["gap2"], P["gap1"], P["criterion"]]
    log_disc = P["sigma"] if disc else ZERO
    likelihood = families.cumulative(SIGNAL * P["dprime"], log_disc, thresholds, link)
    return Example(f"cumulative-{link}{'-disc' * disc}", likelihood, probabilities)


def yes_no(name, mean, link, yes):
    def probabilities(v, x):
        p = yes(v["dprime"] * x - v["criterion"], expit(v["lapse"]))
        return [1 - p, p]

    return Example(name, families.yes_no(mean, link), probabilities)


ETA, LAPSE = P["dprime"] * SIGNAL - P["criterion"], inv_logit(P["lapse"])
EXAMPLES = [
    *(yes_no(link, ETA, link, lambda e, _, d=d: d.cdf(e)) for link, d in LINKS.items()),
    yes_no(
        "lapses",
        LAPSE / 2 + (1 - LAPSE) * apply("Phi", ETA),
        "identity",
        lambda e, lapse: lapse / 2 + (1 - lapse) * stats.norm.cdf(e),
    ),
    yes_no("falling", 1 - apply("Phi", ETA), "identity", lambda e, _: stats.norm.sf(e)),
    yes_no("written-out", 1 / (1 + exp(-ETA)), "identity", lambda e, _: expit(e)),
    yes_no("no-cdf", exp(-(ETA**2)), "identity", lambda e, _: np.exp(-(e**2))),
    *(cumulative(link, disc) for link, disc in product(LINKS, (False, True))),
    *(detection(count) for count in (2, 3, 5, 6)),
    *(detection(4, ("sigma",), noise=noise) for noise in DISTRIBUTIONS),
    *(detection(6, (name,)) for name in ("lapse", "recollection", "attention", "mratio")),
    detection(2, ("sigma", "lapse"), origin="noise"),
    detection(4, link_dprime="log"),
    detection(4, ("mratio",), meta_criterion="relative", origin="noise"),
    detection(4, ("sigma", "lapse", "recollection", "attention", "mratio")),
    *(forced_choice(m) for m in (2, 3, 20)),
    forced_choice(4, ("lapse",)),
]
