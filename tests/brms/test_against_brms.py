"""Each script's ported models, beside what real brms made of that script (fixtures/make.R)."""

import json
from functools import cache
from math import inf
from pathlib import Path

import numpy as np
import pytest

from sdtlang.brms import export, port
from sdtlang.data import read
from sdtlang.design import build
from sdtlang.model import parse
from sdtlang.model.spec import Cumulative

HERE = Path(__file__).parent
TRIALS = HERE / "fixtures" / "trials.csv"
RECORDS = [json.loads(line) for line in (HERE / "fixtures" / "brms.jsonl").read_text().splitlines()]

each_model = pytest.mark.parametrize(
    "brms", RECORDS, ids=[f"{record['script']}:{record['model']}" for record in RECORDS]
)


@cache
def ported(script):
    return port(HERE / "scripts" / script)


@cache
def designed(script, name):
    return build(ported(script)[name].model, read(TRIALS))


def design_of(brms):
    return designed(brms["script"], brms["model"])


def same(ours, theirs):
    np.testing.assert_allclose(ours, theirs, rtol=1e-7, atol=1e-7)


def test_every_model_of_every_script_is_compared():
    scripts = {path.name for path in (HERE / "scripts").iterdir()}
    assert len(scripts) >= 40
    ours = {(script, name) for script in scripts for name in ported(script)}
    assert ours == {(record["script"], record["model"]) for record in RECORDS}


@each_model
def test_responses(brms):
    design, data = design_of(brms), brms["data"]
    family, y = design.model.family, np.array(data["Y"])
    assert (isinstance(family, Cumulative), family.link) == (
        brms["family"] == "cumulative",
        brms["link"],
    )
    if brms["family"] == "cumulative":
        counts = np.eye(np.max(data["nthres"]) + 1)[y - 1]
    else:
        counts = np.column_stack([data.get("trials", 1) - y, y])
    same(design.ir.rows.counts, counts * np.reshape(data.get("weights", 1), (-1, 1)))


@each_model
def test_population_matrices_and_names(brms):
    ir = design_of(brms).ir
    theirs = {key[2:]: dict(columns) for key, columns in brms["matrices"].items()}
    for predictor in ir.predictors:
        if predictor.name.startswith("Intercept["):
            continue
        pairs = list(zip(predictor.coefficients, ir.rows.matrices[predictor.name].T, strict=True))
        ours = {each.label: column for each, column in pairs if each.share is None}
        expected = theirs.pop(predictor.name)
        assert list(ours) == list(expected)
        same(list(ours.values()), list(expected.values()))
        if steps := [column for each, column in pairs if each.share is not None]:
            same(np.sum(steps, axis=0) / len(steps), brms["data"]["Xmo_1"])
    assert not any(theirs.values())
    same(ir.rows.offsets.get("", 0), brms["data"].get("offsets", 0))
    covariates = [values for key, values in brms["data"].items() if key.startswith("C_")]
    same(list(ir.rows.covariates.values()), covariates)


@each_model
def test_group_matrices_and_names(brms):
    ir = design_of(brms).ir
    theirs = {(e["group"], e["parameter"], e["coef"]): e for e in brms["effects"]}
    totals = {}
    for block, rows in zip(ir.blocks, ir.rows.blocks, strict=True):
        for effect, column in zip(block.effects, rows.matrix.T, strict=True):
            key = block.group, effect.predictor, effect.label
            totals[key] = totals.get(key, 0) + column
            touched = column != 0
            levels = np.array(block.levels)[rows.level]
            assert list(levels[touched]) == list(np.array(theirs[key]["levels"])[touched])
    assert totals.keys() == theirs.keys()
    for key, column in totals.items():
        same(column, theirs[key]["values"])


def as_numbers(text):
    """brms keeps a prior as Stan's text."""
    if text == "(flat)":
        return "flat", ()
    class_ = "cor" if "lkj" in text else "simo" if "dirichlet" in text else "b"
    (prior,) = parse(f'y ~ x\nset_prior("{text}", "{class_}")').priors
    return prior.distribution, prior.arguments


def brms_priors(brms):
    """The row of brms's table that applies to each parameter, by its name."""
    found = {}
    for class_, parameter, group, coef, text, lower, upper in brms["priors"]:
        label = f"{parameter}_{coef}" if parameter else coef
        if class_ == "Intercept" and brms["family"] == "cumulative" and not parameter:
            name = coef and f"b_Intercept[{group + ',' if group else ''}{coef}]"
        elif class_ == "Intercept":
            name = f"b_{label}Intercept"
        elif class_ == "L":
            name = group and f"cor_{group}"
        else:
            name = coef and {"b": "b_", "sd": f"sd_{group}__", "simo": "simo_"}[class_] + label
        if name:
            found[name] = (*as_numbers(text), float(lower or -inf), float(upper or inf))
    return found


def our_priors(ir):
    def described(unknown):
        if unknown.constant is not None:
            return "constant", (unknown.constant,), -inf, inf
        prior = unknown.prior
        named = (prior.distribution, prior.arguments) if prior else ("flat", ())
        return *named, unknown.lower, unknown.upper

    fixed = (each for each in ir.unknowns if each.kind in ("b", "threshold"))
    found = {each.name.replace("bsp_", "b_"): described(each) for each in fixed}
    for block in ir.blocks:
        for effect in block.effects:
            label = "_".join(filter(None, [effect.predictor, effect.label]))
            found[f"sd_{block.group}__{label}"] = described(ir.unknowns[effect.sd])
        for correlation in block.correlations:
            found[f"cor_{block.group}"] = "lkj", (correlation.eta,), -inf, inf
    for simplex in ir.simplexes:
        name = ir.unknowns[simplex.shares[0]].name.removesuffix("[1]")
        found[name] = "dirichlet", simplex.concentration, -inf, inf
    return found


@each_model
def test_priors(brms):
    assert our_priors(design_of(brms).ir) == brms_priors(brms)


def centring(unknown):
    return [pair for pair in unknown.centring if abs(pair[1]) > 1e-12]


@each_model
def test_exporting_and_porting_again_changes_nothing(brms):
    first = design_of(brms)
    (again,) = port(export(first.model, TRIALS)).values()
    assert again.refusal is None
    second = build(again.model, read(TRIALS))
    assert our_priors(second.ir) == our_priors(first.ir)
    assert second.model.sampler == first.model.sampler
    assert second.ir.likelihood.probabilities == first.ir.likelihood.probabilities
    same(second.ir.rows.counts, first.ir.rows.counts)
    for ours, theirs in zip(second.ir.unknowns, first.ir.unknowns, strict=True):
        same(centring(ours), centring(theirs))
    for name, matrix in first.ir.rows.matrices.items():
        same(second.ir.rows.matrices[name], matrix)
