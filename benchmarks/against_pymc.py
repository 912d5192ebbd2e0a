"""Efficiency beside hand-written PyMC with nutpie: `python -m benchmarks.against_pymc`.

It needs the packages pymc and nutpie. Their build time is not counted.
"""

import time
from statistics import median

import arviz
import numpy as np
import nutpie
import pandas as pd
import pymc as pm

from benchmarks.cases import CASES
from benchmarks.measuring import quiet_fit, show

SEEDS = (1, 2, 3)


def glmm(y, x, person, stimulus, slope_prior, sd_scale):
    """Non-centred, with brms's centred intercept and the formula file's priors."""
    person, people = pd.factorize(person)
    with pm.Model() as model:
        slope = slope_prior("b_slope")
        intercept = pm.StudentT("centred", nu=3, sigma=2.5) - slope * x.mean()
        sds = pm.HalfStudentT.dist(nu=3, sigma=sd_scale, shape=2)
        root, cor, sd = pm.LKJCholeskyCov("root", n=2, eta=1, sd_dist=sds)
        effects = pm.Normal("z", shape=(len(people), 2)) @ root.T
        eta = intercept + effects[person, 0] + (slope + effects[person, 1]) * x
        reported = [intercept, slope, sd[0], sd[1], cor[0, 1]]
        if stimulus is not None:
            stimulus, stimuli = pd.factorize(stimulus)
            reported.append(pm.HalfStudentT("sd_stimulus", nu=3, sigma=sd_scale))
            eta += (reported[-1] * pm.Normal("z_stimulus", shape=len(stimuli)))[stimulus]
        pm.Deterministic("reported", pm.math.stack(reported))
        pm.Bernoulli("y", p=pm.math.invprobit(eta), observed=y)
    return model


def models():
    memory, lies = CASES["memory_hierarchical"].data(), CASES["lies_baseline"].data()
    is_lie = np.where(lies.isLie == "Yes", 0.5, -0.5)
    yield (
        "memory_hierarchical",
        glmm(memory.sayold, memory.isold.to_numpy(), memory.subno, None, pm.Flat, 2.5),
    )
    yield "lies_baseline", glmm(lies.sayLie, is_lie, lies.Participant, lies.Stimulus, pm.Normal, 1)


def efficiency(compiled, seed):
    started = time.process_time()
    trace = nutpie.sample(compiled, chains=4, seed=seed, progress_bar=False)
    seconds = time.process_time() - started
    return float(arviz.ess(trace, var_names=["reported"])["reported"].min()) / seconds


def main():
    for name, model in models():
        compiled = nutpie.compile_pymc_model(model)
        theirs = median(efficiency(compiled, seed) for seed in SEEDS)
        runs = (quiet_fit(CASES[name], seed=seed).sampling for seed in SEEDS)
        ours = median(run.diagnosis.ess_bulk[0] / run.cpu_seconds for run in runs)
        show(name, efficiency=ours, pymc=theirs, ratio=ours / theirs)


if __name__ == "__main__":
    main()
