"""What a model reads from the data, and on which trials, worked out before any are seen."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from graphlib import TopologicalSorter

from sdtlang.arrays import Bools
from sdtlang.columns.collation import sort_key
from sdtlang.columns.missing import Need
from sdtlang.columns.operands import spelling
from sdtlang.design.variables import column_of
from sdtlang.errors import Error, Span
from sdtlang.expr import Expr, covariate, predictor, refs
from sdtlang.model.arithmetic import to_expr
from sdtlang.model.likelihoods import parameters
from sdtlang.model.spec import (
    MEAN,
    Detection,
    ForcedChoice,
    GroupTerm,
    LinearFormula,
    Model,
    Response,
    Terms,
)
from sdtlang.syntax import names
from sdtlang.syntax.tree import Node, Number

SPACING = "spacing"
# With this many categories, `spacing` counts once: enough while the scale is not yet known.
FEWEST_RATINGS = 3


@dataclass(frozen=True)
class Member:
    """A group term in its formula. Those with the same `bundle` share a correlation matrix."""

    formula: LinearFormula
    term: GroupTerm
    bundle: int


@dataclass(frozen=True)
class Grouping:
    name: str
    factors: tuple[Node, ...]
    by: Node | None
    members: tuple[Member, ...]


def group_name(term: GroupTerm) -> str:
    return ":".join(map(spelling, term.factors))


def columns_of(terms: Terms) -> list[Node]:
    return [*(column_of(node) for term in terms.terms for node in term.variables), *terms.offsets]


@dataclass(frozen=True, eq=False)
class Layout:
    model: Model
    categories: int = 2

    @cached_property
    def gaps(self) -> tuple[str, ...]:
        count = self.categories - 2 if isinstance(self.model.family, Detection) else 0
        return tuple(f"{SPACING}{gap + 1}" for gap in range(count))

    @cached_property
    def formulas(self) -> tuple[LinearFormula, ...]:
        """The linear formulas, with `spacing` once for each gap."""
        formulas: list[LinearFormula] = []
        for formula in self.model.linear:
            is_spacing = formula.name == SPACING and isinstance(self.model.family, Detection)
            formulas += [replace(formula, name=g) for g in self.gaps] if is_spacing else [formula]
        if self.gaps and SPACING not in self.parameters:
            constant = Terms(intercept=True, terms=())
            formulas += [
                LinearFormula(g, "dpar", constant, span=self.model.span) for g in self.gaps
            ]
        return tuple(formulas)

    @cached_property
    def parameters(self) -> Mapping[str, Span]:
        """Each name that has a formula, and where."""
        linear = {formula.name: formula.span for formula in self.model.linear}
        return linear | {formula.name: formula.span for formula in self.model.nonlinear}

    @cached_property
    def expressions(self) -> Mapping[str, Expr]:
        """Each parameter, in terms of linear predictors and columns."""
        bodies = {formula.name: formula.body for formula in self.model.nonlinear}
        reads = {name: [used.text for used in names(body)] for name, body in bodies.items()}
        known: dict[str, Expr] = {each.name: predictor(each.name) for each in self.model.linear}
        for name in TopologicalSorter(reads).static_order():
            if name in bodies:
                known[name] = to_expr(bodies[name], lambda n: known.get(n.text, covariate(n.text)))
        return known

    @cached_property
    def roots(self) -> tuple[str, ...]:
        """The parameters that the family itself reads."""
        own = (MEAN, *parameters(self.model.family))
        return tuple(name for name in own if name in self.parameters)

    @cached_property
    def covariates(self) -> Mapping[str, Node]:
        found: dict[str, Node] = {}
        for name in (name for formula in self.model.nonlinear for name in names(formula.body)):
            if name.text not in self.parameters:
                found.setdefault(name.text, name)
        family = self.model.family
        if isinstance(family, ForcedChoice) and not isinstance(family.alternatives, Number):
            found[spelling(family.alternatives)] = family.alternatives
        return found

    @cached_property
    def signal_covariate(self) -> str:
        name = "signal"
        while name in self.covariates:
            name += "_"
        return name

    def feeding(self, roots: Iterable[str]) -> set[str]:
        """The linear predictors and covariates that these parameters are made of."""
        return {ref.name for ref in refs(*(self.expressions[root] for root in roots))}

    @cached_property
    def signal_only(self) -> frozenset[str]:
        """Predictors and covariates that have no part in noise trials."""
        family = self.model.family
        if not isinstance(family, Detection):
            return frozenset()
        idle = {"sigma", "recollection", "attention"}
        if family.origin == "noise" and "mratio" not in self.parameters:
            idle.add("dprime")
        on_noise = self.feeding(root for root in self.roots if root not in idle)
        return frozenset(self.feeding(idle & set(self.roots)) - on_noise)

    def active(self, readers: Iterable[str], is_signal: Bools | None) -> Bools | None:
        """The rows on which any of these predictors or covariates is read; None is all."""
        return is_signal if self.signal_only.issuperset(readers) else None

    @cached_property
    def groupings(self) -> tuple[Grouping, ...]:
        """In brms's order: by formula, and within one by the grouping factor's name."""
        bundles: dict[object, int] = {}
        labelled: dict[str, GroupTerm] = {}
        members: dict[tuple[tuple[Node, ...], Node | None], list[Member]] = {}
        for formula in sorted(self.formulas, key=self._rank):
            for term in sorted(formula.groups, key=lambda term: sort_key(group_name(term))):
                key: object = object()
                if term.label is not None and term.correlated:
                    key = term.label
                    _check_same_group(labelled.setdefault(term.label, term), term)
                member = Member(formula, term, bundles.setdefault(key, len(bundles)))
                members.setdefault((term.factors, term.by), []).append(member)
        return tuple(
            Grouping(group_name(each[0].term), *key, tuple(sorted(each, key=lambda m: m.bundle)))
            for key, each in members.items()
        )

    def _rank(self, formula: LinearFormula) -> int:
        built_in = isinstance(self.model.family, Detection | ForcedChoice)
        return 0 if built_in else ("mean", "dpar", "nlpar").index(formula.role)

    @property
    def threshold_groups(self) -> Node | None:
        response = self.model.response
        return response.threshold_groups if isinstance(response, Response) else None

    def reads(self, groups: Collection[str] | None = None) -> list[tuple[str, Node]]:
        """Each column expression with its reader, leaving out grouping factors themselves."""
        reads = [(f.name, node) for f in self.formulas for node in columns_of(f.population)]
        for member in self._members(groups):
            by = [member.term.by] if member.term.by else []
            reads += [(member.formula.name, n) for n in (*columns_of(member.term.terms), *by)]
        thresholds = [(MEAN, self.threshold_groups)] if self.threshold_groups else []
        return [*reads, *self.covariates.items(), *thresholds]

    def group_reads(self, groups: Collection[str] | None = None) -> list[tuple[str, Node]]:
        return [(m.formula.name, node) for m in self._members(groups) for node in m.term.factors]

    def needs(self, is_signal: Bools | None, groups: Collection[str] | None = None) -> list[Need]:
        reads = (*self.reads(groups), *self.group_reads(groups))
        return [(node, self.active([reader], is_signal)) for reader, node in reads]

    def _members(self, groups: Collection[str] | None) -> list[Member]:
        wanted = (each for each in self.groupings if groups is None or each.name in groups)
        return [member for grouping in wanted for member in grouping.members]


def _check_same_group(first: GroupTerm, term: GroupTerm) -> None:
    if (first.factors, first.by) != (term.factors, term.by):
        message = f"`|{term.label}|` joins effects of different grouping factors"
        raise Error(message, term.span, "give each grouping factor a label of its own")
