"""Group effects as the IR's blocks: their SDs, correlations and names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from sdtlang.columns.operands import spelling
from sdtlang.design import defaults
from sdtlang.design.groups import Placement
from sdtlang.design.layout import Grouping, Member
from sdtlang.design.matrices import Column, Matrix
from sdtlang.design.priors import Target, resolve
from sdtlang.design.rows import GroupMatrices
from sdtlang.design.unknowns import Setting, Unknowns, prefixed
from sdtlang.errors import Error
from sdtlang.ir.types import Block, Correlation, Effect, Unknown
from sdtlang.model.spec import MEAN


@dataclass(frozen=True)
class _Slot:
    """One effect of one block."""

    grouping: Grouping
    member: Member
    matrix: Matrix
    column: Column
    by_level: str | None

    @property
    def label(self) -> str:
        label = prefixed(self.member.formula.name, self.column.name)
        if self.grouping.by is None:
            return label
        return f"{label}:" + re.sub(r"\s", "", f"{spelling(self.grouping.by)}{self.by_level}")

    @property
    def sd(self) -> str:
        return f"sd_{self.grouping.name}__{self.label}"


def _slots(group: GroupMatrices, placement: Placement) -> list[_Slot]:
    return [
        _Slot(group.grouping, member, matrix, column, placement.by_level)
        for member, matrix in zip(group.grouping.members, group.matrices, strict=True)
        for column in matrix.columns
    ]


def blocks(unknowns: Unknowns, setting: Setting, groups: Sequence[GroupMatrices]) -> list[Block]:
    parts = [(g, placement, _slots(g, placement)) for g in groups for placement in g.placements]
    for slot in sorted((s for *_, slots in parts for s in slots), key=lambda s: s.member.bundle):
        if slot.sd in unknowns.positions:
            message = f"`{slot.column.name}` varies by `{slot.grouping.name}` twice"
            raise Error(
                message, slot.member.term.span, "start this term with `0 +`, or join the two"
            )
        unknowns.place(slot.sd, slot.member.term.span)
    return [
        Block(
            group.grouping.name,
            _level_names(group.grouping, placement),
            tuple(_effect(unknowns, setting, slot) for slot in slots),
            tuple(_correlations(setting, slots)),
        )
        for group, placement, slots in parts
    ]


def _level_names(grouping: Grouping, placement: Placement) -> tuple[str, ...]:
    names = tuple(re.sub(r"[ \t\r\n]", ".", level) for level in placement.levels)
    if len(set(names)) < len(names):
        twice = next(name for name, after in pairwise(sorted(names)) if name == after)
        message = f"two levels of `{grouping.name}` would both be called `{twice}`"
        raise Error(message, grouping.factors[0].span, "in names, a space becomes a dot")
    return names


def _effect(unknowns: Unknowns, setting: Setting, slot: _Slot) -> Effect:
    parameter, group = slot.member.formula.name, slot.grouping.name
    scales = setting.scales(parameter, slot.matrix)
    default = Unknown(slot.sd, "sd", scales.sd(slot.column) if scales else setting.brms_sd, lower=0)
    aliases = setting.aliases(parameter)
    targets = [
        Target("sd", name, group, coef) for coef in (slot.column.name, None) for name in aliases
    ]
    # In brms, the main formula's prior for a group reaches the effects that share its `|ID|`.
    if any(
        m.bundle == slot.member.bundle and m.formula.name == MEAN for m in slot.grouping.members
    ):
        targets.append(Target("sd", MEAN, group))
    found = setting.book.find([*targets, *(Target("sd", name) for name in aliases)])
    variable = f"r_{group}__{parameter}" if parameter else f"r_{group}"
    return Effect(parameter, slot.column.name, variable, unknowns.add(resolve(default, found)))


def _correlations(setting: Setting, slots: Sequence[_Slot]) -> Iterator[Correlation]:
    for _, run in groupby(range(len(slots)), lambda at: slots[at].member.bundle):
        effects = tuple(run)
        if len(effects) < 2 or not slots[effects[0]].member.term.correlated:
            continue
        group = slots[0].grouping.name
        found = setting.book.find([Target("cor", MEAN, group), Target("cor")])
        eta = 1.0 if setting.is_brms or found else defaults.LKJ_ETA
        eta = found[0].arguments[0] if found and found[0].arguments else eta
        pairs = Correlation(effects, ()).pairs
        names = tuple(f"cor_{group}__{slots[i].label}__{slots[j].label}" for i, j in pairs)
        yield Correlation(effects, names, eta, chosen=bool(found))
