"""The program that people read: named variables, the usual non-centred form, a loop over rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.expr import Ref, covariate, logarithm, predictor
from sdtlang.families import LOWER, UPPER
from sdtlang.families.likelihood import LARGEST_LOG_P
from sdtlang.ir import IR, Parameters, Predictor, Rows, correlation_matrices
from sdtlang.stan.names import Identifiers, comment
from sdtlang.stan.printer import Text, indent, number, print_expression, template
from sdtlang.stan.rendering import Rendering


@dataclass(frozen=True)
class _BlockNames:
    roots: tuple[str, ...]
    count: str
    level: str
    design: str
    standard: str
    effects: str


@dataclass(frozen=True)
class Names:
    """The identifier of each thing in an IR."""

    unknowns: tuple[str, ...]
    sampled: tuple[str, ...]  # what the prior applies to: the same, or its centred form
    simplexes: tuple[str, ...]
    correlations: Mapping[str, str]
    blocks: tuple[_BlockNames, ...]
    predictors: Mapping[str, str]
    designs: Mapping[str, str]
    offsets: Mapping[str, str]
    covariates: Mapping[str, str]

    @classmethod
    def of(cls, ir: IR) -> "Names":
        name = Identifiers()
        unknowns = tuple(name(unknown.name) for unknown in ir.unknowns)
        labels = {p.name: p.name or "mean" for p in ir.predictors}
        return cls(
            unknowns,
            tuple(
                name(f"centred_{own}") if unknown.centring else own
                for own, unknown in zip(unknowns, ir.unknowns, strict=True)
            ),
            tuple(name(f"simplex_{unknowns[simplex.shares[0]]}") for simplex in ir.simplexes),
            {n: name(n) for block in ir.blocks for c in block.correlations for n in c.names},
            tuple(
                _BlockNames(
                    tuple(name(f"cholesky_{b.group}") for _ in b.correlations),
                    *(name(f"{kind}_{b.group}") for kind in ("n", "level", "design", "z", "r")),
                )
                for b in ir.blocks
            ),
            {key: name(f"eta_{label}") for key, label in labels.items()},
            {key: name(f"design_{label}") for key, label in labels.items()},
            {key: name(f"offset_{labels[key]}") for key in ir.rows.offsets},
            {key: name(f"column_{key}") for key in ir.rows.covariates},
        )


def render_readable(ir: IR) -> Rendering:
    names = Names.of(ir)
    row, category = np.nonzero(ir.rows.counts)
    declared = _data(ir, ir.rows.take(row), names)
    data = {"N": len(row), "response": category + 1, "weight": ir.rows.counts[row, category]}
    code = template("readable").substitute(
        description=comment(ir.likelihood.description),
        functions=template("functions").template.rstrip(),
        categories=len(ir.categories),
        labels=comment(", ".join(f"{at + 1} = {label}" for at, label in enumerate(ir.categories))),
        data=indent([f"{kind} {name};  // {comment(text)}" for kind, name, text, _ in declared]),
        parameters=indent(_parameters(ir, names)),
        transformed=indent(_derived_unknowns(ir, names) + _effects(ir, names)),
        priors=indent(_priors(ir, names)),
        predictors=indent([line for p in ir.predictors for line in _predictor(ir, p, names)]),
        likelihood=indent(_likelihood(ir, names), 2),
        correlations=indent(_correlations(ir, names)),
    )
    sizes = dict.fromkeys([*names.unknowns, *names.correlations.values()], 1)
    for block, own in zip(ir.blocks, names.blocks, strict=True):
        sizes[own.effects] = len(block.levels) * len(block.effects)
    data |= {name: value for _, name, _, value in declared}
    return Rendering(code.replace("{\n\n}", "{\n}"), data, sizes, partial(_read, ir, names))


def _data(ir: IR, rows: Rows, names: Names) -> list[tuple[str, str, str, Any]]:
    """Each variable's type, name, description and value."""
    declared: list[tuple[str, str, str, Any]] = []
    for p in ir.predictors:
        if p.coefficients:
            kind, labels = f"matrix[N, {len(p.coefficients)}]", (c.label for c in p.coefficients)
            declared.append((kind, names.designs[p.name], ", ".join(labels), rows.matrices[p.name]))
    declared += [("vector[N]", names.offsets[p], "offset", x) for p, x in rows.offsets.items()]
    declared += [("vector[N]", names.covariates[c], c, x) for c, x in rows.covariates.items()]
    for block, design, own in zip(ir.blocks, rows.blocks, names.blocks, strict=True):
        effects = ", ".join(f"{e.predictor} {e.label}".strip() for e in block.effects)
        declared += [
            ("int<lower=1>", own.count, f"levels of {block.group}", len(block.levels)),
            (f"array[N] int<lower=1, upper={own.count}>", own.level, block.group, design.level + 1),
            (f"matrix[N, {len(block.effects)}]", own.design, effects, design.matrix),
        ]
    return declared


def _parameters(ir: IR, names: Names) -> list[str]:
    lines = []
    for unknown, name in zip(ir.unknowns, names.sampled, strict=True):
        if unknown.constant is not None or unknown.kind == "simplex":
            continue
        floors = [number(unknown.lower)] * (unknown.lower > -inf)
        if unknown.above is not None:
            fixed = ir.unknowns[unknown.above].constant
            floors.append(names.sampled[unknown.above] if fixed is None else number(fixed))
        lower = f"fmax({', '.join(floors)})" if len(floors) == 2 else "".join(floors)
        bounds = [f"lower={lower}"] * bool(floors)
        bounds += [f"upper={number(unknown.upper)}"] * (unknown.upper < inf)
        kind = f"real<{', '.join(bounds)}>" if bounds else "real"
        about = unknown.name + " at the predictors' means" * bool(unknown.centring)
        lines.append(f"{kind} {name};" + f"  // {comment(about)}" * (about != name))
    for simplex, name in zip(ir.simplexes, names.simplexes, strict=True):
        lines.append(f"simplex[{len(simplex.shares)}] {name};")
    for block, own in zip(ir.blocks, names.blocks, strict=True):
        for correlation, root in zip(block.correlations, own.roots, strict=True):
            lines.append(f"cholesky_factor_corr[{len(correlation.effects)}] {root};")
        size = f"{own.count}, {len(block.effects)}"
        lines.append(f"matrix[{size}] {own.standard};  // standardised effects")
    return lines


def _derived_unknowns(ir: IR, names: Names) -> list[str]:
    values = {i: number(u.constant) for i, u in enumerate(ir.unknowns) if u.constant is not None}
    for simplex, name in zip(ir.simplexes, names.simplexes, strict=True):
        values |= {share: f"{name}[{at + 1}]" for at, share in enumerate(simplex.shares)}
    for i in ir.centred:
        values[i] = names.sampled[i] + "".join(
            f" {'-' if weight > 0 else '+'} {number(abs(weight))} * {names.unknowns[other]}"
            for other, weight in ir.unknowns[i].centring
            if weight
        )
    return [f"real {names.unknowns[i]} = {value};" for i, value in values.items()]


def _effects(ir: IR, names: Names) -> list[str]:
    lines = []
    for block, own in zip(ir.blocks, names.blocks, strict=True):
        sds = [names.unknowns[effect.sd] for effect in block.effects]
        lines.append(f"matrix[{own.count}, {len(sds)}] {own.effects};")
        alone = dict(enumerate(sds))
        for correlation, root in zip(block.correlations, own.roots, strict=True):
            columns = f"[:, {correlation.effects[0] + 1}:{correlation.effects[-1] + 1}]"
            scales = ", ".join(alone.pop(effect) for effect in correlation.effects)
            lines.append(f"{own.effects}{columns} = {own.standard}{columns}")
            lines.append(f"  * diag_pre_multiply([{scales}], {root})';")
        for at, sd in alone.items():
            lines.append(f"{own.effects}[:, {at + 1}] = {sd} * {own.standard}[:, {at + 1}];")
    return lines


def _priors(ir: IR, names: Names) -> list[str]:
    lines = [
        f"{name} ~ {u.prior.distribution}({', '.join(map(number, u.prior.arguments))});"
        for u, name in zip(ir.unknowns, names.sampled, strict=True)
        if u.prior is not None and u.constant is None
    ]
    for simplex, name in zip(ir.simplexes, names.simplexes, strict=True):
        lines.append(f"{name} ~ dirichlet([{', '.join(map(number, simplex.concentration))}]');")
    for block, own in zip(ir.blocks, names.blocks, strict=True):
        for correlation, root in zip(block.correlations, own.roots, strict=True):
            lines.append(f"{root} ~ lkj_corr_cholesky({number(correlation.eta)});")
        lines.append(f"to_vector({own.standard}) ~ std_normal();")
    return lines


def _predictor(ir: IR, term: Predictor, names: Names) -> list[str]:
    coefficients = ", ".join(
        " * ".join(names.unknowns[i] for i in (c.unknown, c.share) if i is not None)
        for c in term.coefficients
    )
    parts = [f"{names.designs[term.name]} * [{coefficients}]'"] * bool(coefficients)
    parts += [name for key, name in names.offsets.items() if key == term.name]
    for block, own in zip(ir.blocks, names.blocks, strict=True):
        parts += [
            f"{own.design}[:, {at}] .* {own.effects}[{own.level}, {at}]"
            for at, effect in enumerate(block.effects, start=1)
            if effect.predictor == term.name
        ]
    first, *rest = parts or ["zeros_vector(N)"]
    lines = [f"vector[N] {names.predictors[term.name]} = {first}", *(f"  + {p}" for p in rest)]
    return [*lines[:-1], lines[-1] + ";"]


def _likelihood(ir: IR, names: Names) -> list[str]:
    likelihood = ir.likelihood
    texts: dict[Ref, Text] = {LOWER: Text("cut[response[n] - 1]"), UPPER: Text("cut[response[n]]")}
    texts |= {predictor(key): Text(f"{name}[n]") for key, name in names.predictors.items()}
    texts |= {covariate(key): Text(f"{name}[n]") for key, name in names.covariates.items()}

    lines = [f"vector[{len(likelihood.thresholds)}] cut;"] * bool(likelihood.thresholds)
    for at, threshold in enumerate(likelihood.thresholds, start=1):
        declarations, value = print_expression(threshold, texts)
        assignment = [*declarations, f"cut[{at}] = {value};"]
        lines += ["{", *(f"  {line}" for line in assignment), "}"] if declarations else assignment
    for at, case in enumerate(likelihood.cases):
        test = f"if (response[n] <= {case.categories.stop}) " * (case is not likelihood.cases[-1])
        declarations, value = print_expression(logarithm(case.probability), texts)
        lines.append("} else " * bool(at) + test + "{")
        lines += [f"  {line}" for line in (*declarations, f"log_p = {value};")]
    lines.append("}")
    if likelihood.can_exceed_one:
        lines.append(f'if (log_p > {LARGEST_LOG_P}) reject("a probability is above 1");')
    return lines


def _correlations(ir: IR, names: Names) -> list[str]:
    lines = []
    for block, own in zip(ir.blocks, names.blocks, strict=True):
        for correlation, root in zip(block.correlations, own.roots, strict=True):
            for name, pair in zip(correlation.names, correlation.pairs, strict=True):
                rows = ", ".join(f"{root}[{i - correlation.effects[0] + 1}]" for i in pair)
                lines.append(f"real {names.correlations[name]} = dot_product({rows});")
    return lines


def _read(ir: IR, names: Names, draws: Mapping[str, Floats]) -> Parameters:
    unknowns = np.hstack([draws[name] for name in names.unknowns])
    correlations = {public: draws[name][:, 0] for public, name in names.correlations.items()}
    effects = tuple(
        draws[own.effects].reshape(len(unknowns), len(block.effects), -1).swapaxes(1, 2)
        for block, own in zip(ir.blocks, names.blocks, strict=True)
    )
    return Parameters(unknowns, correlation_matrices(ir, correlations, len(unknowns)), effects)
