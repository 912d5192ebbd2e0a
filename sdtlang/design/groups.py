"""Which level of a grouping factor each row belongs to."""

from dataclasses import dataclass

import numpy as np

from sdtlang.arrays import Bools, Indices
from sdtlang.columns.coding import Levels, recall
from sdtlang.columns.factors import joined
from sdtlang.columns.limits import check_columns
from sdtlang.columns.operands import spelling
from sdtlang.columns.table import Table
from sdtlang.columns.vector import Vector
from sdtlang.design.layout import Grouping
from sdtlang.design.variables import level_codes
from sdtlang.errors import Error, quote_all, suggest


@dataclass(frozen=True, eq=False)
class Placement:
    """The rows of one block. Levels that the fitted data lacked are numbered after the others."""

    by_level: str | None
    levels: tuple[str, ...]
    unseen: tuple[str, ...]
    codes: Indices  # -1 where the block does not touch the row


def place(table: Table, grouping: Grouping, active: Bools | None) -> list[Placement]:
    """One placement, or with `gr(by =)` one for each of its levels."""
    group = _labels(table, grouping)
    read = np.ones(len(table), dtype=bool) if active is None else active
    levels = recall(
        table.coding.groups,
        grouping.name,
        lambda: Levels(group.take(np.flatnonzero(read)).sorted_levels()),
    ).labels
    if grouping.by is None:
        return [_placement(group, None, levels, read & group.with_levels(levels).missing)]

    by = table.column(grouping.by)
    key = f"{grouping.name} by {by.name}"
    by_levels = recall(
        table.coding.levels,
        key,
        lambda: Levels(by.vector.take(np.flatnonzero(read)).sorted_levels()),
    ).labels
    check_columns(len(by_levels), grouping.by.span)
    by_codes, new = level_codes(by, by_levels, active), read & group.with_levels(levels).missing
    placements = []
    for code, by_level in enumerate(by_levels):
        inside = read & (by_codes == code)
        if f"{key}: {by_level}" not in table.coding.levels:
            present = group.with_levels(levels).take(np.flatnonzero(inside)).seen
            table.coding.levels[f"{key}: {by_level}"] = Levels(present)
        members = table.coding.levels[f"{key}: {by_level}"].labels
        placements.append(_placement(group, by_level, members, inside & new))
    _check_nested(grouping, placements)
    return placements


def _labels(table: Table, grouping: Grouping) -> Vector:
    columns = [table.column(node) for node in grouping.factors]
    if len(columns) == 1:
        return columns[0].categories()
    group, combinations = joined(
        [column.categories() for column in columns], "_", columns[0].node.span
    )
    if len(group.levels) < combinations:
        message = f"two levels of `{grouping.name}` would have the same name once joined by `_`"
        raise Error(message, grouping.factors[0].span, "rename the levels that hold a `_`")
    return group


def _placement(
    group: Vector, by_level: str | None, levels: tuple[str, ...], new: Bools
) -> Placement:
    unseen = group.take(np.flatnonzero(new)).seen
    codes = group.with_levels((*levels, *unseen)).codes
    return Placement(by_level, levels, unseen, np.where((codes < len(levels)) | new, codes, -1))


def _check_nested(grouping: Grouping, placements: list[Placement]) -> None:
    assert grouping.by is not None
    owners: dict[str, str | None] = {}
    for placement in placements:
        for level in placement.levels:
            if (first := owners.setdefault(level, placement.by_level)) != placement.by_level:
                raise Error(
                    f"`{level}` of `{grouping.name}` occurs with more than one level of "
                    f"`{spelling(grouping.by)}`: {quote_all([first, placement.by_level])}",
                    grouping.by.span,
                    "`by` must be the same on all rows of a group",
                )


def refuse_unseen(grouping: Grouping, placement: Placement) -> None:
    for label in placement.unseen:
        message = f"`{grouping.name}` has the level `{label}`, which the fitted data did not have"
        raise Error(message, grouping.factors[0].span, suggest(label, placement.levels[:1000]))
