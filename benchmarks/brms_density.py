"""Our log density beside that of brms's own Stan program, at random points.

    python -m benchmarks.brms_density [--rscript COMMAND]

It covers ported scripts and exported models. The two densities should differ by a constant. R needs
the packages that tests/brms/fixtures/make.R names. Each side's programs are merged into one, so
there are two C++ builds in all.
"""

import argparse
import json
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import sdtlang
from sdtlang.ir.parameters import group_draws, population_draws
from tests.runtime.density import evaluate, log_density_at

TESTS = Path(__file__).resolve().parent.parent / "tests" / "brms"
TRIALS = TESTS / "fixtures" / "trials.csv"
TOLERANCE = 1e-8

SCRIPTS = (
    *("priors_in_variables", "priors_added", "bounded_priors", "contrasts_matrix"),
    *("response_levels", "mutate_levels", "binomial_trials", "weights_offset", "nonlinear"),
    *("psychometric", "ratings", "unequal_variance", "monotonic"),
)
EXPORTS = {
    "default_priors": "answer ~ status * rt + (status | id)\nsignal(status)",
    "built_in": "say_old ~ sdt(status)\ndprime ~ group + (1 |s| id)\ncriterion ~ rt + (1 |s| id)",
    "lapses": "hits | trials(n) ~ sdt(old, origin = noise)\ndprime ~ lag\nlapse ~ 1",
    "forced_choice": "hits | trials(n) ~ mafc(4)\ndprime ~ load",
    "whole_numbers": "say_old ~ pnorm(d_1 * (old / 2) - mu / lag)\nd_1 + mu ~ 1\ndefaults(brms)",
    "default_ratings": "rating ~ old * rt\ndisc ~ 0 + old\nfamily(cumulative(probit))",
}

BLOCKS = (
    *("functions", "data", "transformed data", "parameters", "transformed parameters"),
    *("model", "generated quantities"),
)
_TYPES = "int|real|vector|row_vector|matrix|ordered|simplex|cholesky_factor_corr|corr_matrix"
_DECLARED = re.compile(
    rf"^ {{1,3}}(?:array\[.*?\] )?({_TYPES})(?:<.*?>)?(?:\[.*?\])? (\w+) ?[;=(]", re.MULTILINE
)


def blocks(code):
    code = re.sub(r"//.*|/\*[\s\S]*?\*/", "", code)
    return dict(re.findall(r"^(\w[\w ]*) \{\n(.*?)^\}", code, re.MULTILINE | re.DOTALL))


def merged(codes):
    """One program, whose datum `chosen` says which of the models counts. Names gain a prefix."""
    parts = {block: [] for block in BLOCKS} | {"data": ["int chosen;"]}
    for at, code in enumerate(codes):
        found = blocks(code)
        shared = "".join(text for block, text in found.items() if block != "model")
        declared = "|".join(name for _, name in _DECLARED.findall(shared))
        for block, text in found.items():
            text = re.sub(rf"\b({declared})\b", rf"m{at}_\1", text)
            parts[block].append(f"if (chosen == {at}) {{\n{text}}}" if block == "model" else text)
    return "\n".join(f"{block} {{\n" + "\n".join(texts) + "\n}" for block, texts in parts.items())


def prefixed(mappings):
    return {f"m{at}_{k}": value for at, each in enumerate(mappings) for k, value in each.items()}


def random_point(program, random):
    """Values for the readable program's parameters, which it declares in the IR's order."""
    ir, shapes = program.ir, program.stan_data
    free = [each for each in ir.unknowns if each.constant is None and each.kind != "simplex"]
    point, last = {}, 0.0
    for line in blocks(program.stan_code)["parameters"].strip("\n").splitlines():
        kind, name = _DECLARED.match(line).groups()
        sizes = re.search(r"\[(.*)\]", line)
        shape = [shapes.get(x) or int(x) for x in sizes[1].split(", ")] if sizes else []
        if kind == "real":
            unknown = free.pop(0)
            low = max(unknown.lower, -0.8) if unknown.above is None else last + 0.1
            point[name] = last = random.uniform(low, min(unknown.upper, low + 1.2))
        elif kind == "simplex":
            point[name] = random.dirichlet(np.ones(shape))
        elif kind == "cholesky_factor_corr":
            point[name] = np.linalg.cholesky(np.corrcoef(random.normal(size=(shape[0], 12))))
        else:
            point[name] = random.normal(scale=0.5, size=shape)
    return point


def by_name(program, values, prefix):
    variables = {name: values[prefix + name][None] for name in program.rendering.sizes}
    parameters = program.rendering.read(variables)
    named = population_draws(program.ir, parameters) | group_draws(program.ir, parameters)
    return {name: float(draws[0]) for name, draws in named.items()}


def brms_point(brms, named):
    """brms's parameters, made from public names and its own data alone."""
    declared = [name for _, name in _DECLARED.findall(blocks(brms["code"])["parameters"])]
    point = {}
    for matrix, columns in brms["columns"].items():
        suffix = matrix[1:]
        columns = list(columns)
        b = np.array([named[f"b{suffix}_{column}"] for column in columns])
        at_means = np.reshape(brms["data"][matrix], (brms["data"]["N"], -1)).mean(axis=0) @ b
        point[f"b{suffix}"] = b
        thresholds = [value for name, value in named.items() if name.startswith("b_Intercept[")]
        if thresholds and not suffix:
            point["Intercept"] = np.array(thresholds) - at_means * ("Xc" in brms["code"].split())
        elif f"Intercept{suffix}" in declared:
            point |= {f"Intercept{suffix}": at_means, f"b{suffix}": b[1:]}
    point["bsp"] = [value for name, value in named.items() if name.startswith("bsp_")]
    point["simo_1"] = [value for name, value in named.items() if name.startswith("simo_")]
    for block in {effect["id"] for effect in brms["effects"]}:
        effects = [effect for effect in brms["effects"] if effect["id"] == block]
        point |= brms_block(block, effects, brms["levels"][effects[0]["group"]], named)
    return {name: point[name] for name in declared}


def brms_block(block, effects, levels, named):
    group = effects[0]["group"]
    labels, r = [], []
    for effect in effects:
        parameter = effect["dpar"] + effect["nlpar"]
        labels.append("_".join(filter(None, [parameter, effect["coef"]])))
        variable = "__".join(filter(None, [f"r_{group}", parameter]))
        r.append([named[f"{variable}[{level},{effect['coef']}]"] for level in levels])
    sd = np.array([named[f"sd_{group}__{label}"] for label in labels])
    upper = np.array([[named.get(f"cor_{group}__{a}__{b}", 0) for b in labels] for a in labels])
    cholesky = np.linalg.cholesky(upper + upper.T + np.eye(len(labels)))
    z = np.linalg.solve(cholesky, np.array(r) / sd[:, None])
    return {f"sd_{block}": sd, f"L_{block}": cholesky, f"z_{block}": z}


def cases(rscript, folder):
    """Each model's name, our program, and brms's."""
    scripts = {name: TESTS / "scripts" / f"{name}.R" for name in SCRIPTS}
    for name, model in EXPORTS.items():
        scripts[f"export_{name}"] = folder / f"{name}.R"
        scripts[f"export_{name}"].write_text(sdtlang.export(model, TRIALS))
    models = [sdtlang.port(scripts[name])["fit"].model for name in SCRIPTS] + [*EXPORTS.values()]
    arguments = [Path(__file__).resolve().with_name("brms_programs.R"), TRIALS.parent]
    subprocess.run([*rscript, *arguments, folder / "brms.json", *scripts.values()], check=True)
    theirs = [each["fit"] for each in json.loads((folder / "brms.json").read_text())]
    return list(scripts), [sdtlang.compile(model, TRIALS) for model in models], theirs


def renamed_as_exported(named):
    """brms cannot call a parameter `d_1` or `mu`."""
    return named | {
        name.replace("b_d_1", "b_d1").replace("b_mu", "b_parmu"): value
        for name, value in named.items()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rscript", default="Rscript", help="the command that runs an R script")
    parser.add_argument("--points", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        names, ours, theirs = cases(shlex.split(options.rscript), Path(folder))
    our_side = merged(each.stan_code for each in ours), prefixed(each.stan_data for each in ours)
    their_side = merged(each["code"] for each in theirs), prefixed(each["data"] for each in theirs)

    def densities(side, point):
        return [
            log_density_at(side[0], side[1] | {"chosen": at}, point, False, optimise=False)
            for at in range(len(names))
        ]

    random = np.random.default_rng(1)
    our_values, their_values = [], []
    for _ in range(options.points):
        point = prefixed(random_point(program, random) for program in ours)
        values = evaluate(our_side[0], our_side[1] | {"chosen": -1}, point, optimise=False)
        named = [renamed_as_exported(by_name(p, values, f"m{at}_")) for at, p in enumerate(ours)]
        our_values.append(densities(our_side, point))
        their_values.append(densities(their_side, prefixed(map(brms_point, theirs, named))))
    moves = np.ptp(our_values, axis=0)
    gaps = np.ptp(np.subtract(our_values, their_values), axis=0)
    print(f"{'model':26}{'range of density':>18}{'range of difference':>22}")
    for name, move, gap in zip(names, moves, gaps, strict=True):
        print(f"{name:26}{move:18.2f}{gap:22.1e}")
    return int(not (gaps < TOLERANCE).all())


if __name__ == "__main__":
    sys.exit(main())
