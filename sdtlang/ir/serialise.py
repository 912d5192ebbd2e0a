"""The IR as strict JSON, for tools that embed the compiler."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from math import isfinite
from typing import Any

import numpy as np

from sdtlang.expr import Apply, Const, Expr, Ref, nodes
from sdtlang.ir.types import IR

VERSION = 1


def to_json(ir: IR) -> str:
    """Expressions share their parts, so each stands once in `expressions`, cited by position."""
    positions: dict[Expr, int] = {}

    def plain(value: Any) -> Any:
        match value:
            case Expr():
                for node in nodes(value):
                    positions.setdefault(node, len(positions))
                return positions[value]
            case np.ndarray():
                return value.tolist()
            case float():
                return value if isfinite(value) else None
            case Mapping():
                return {key: plain(item) for key, item in value.items()}
            case tuple() | range():
                return [plain(item) for item in value]
        if is_dataclass(value):
            return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
        return value

    def describe(node: Expr) -> dict[str, Any]:
        match node:
            case Const(value):
                return {"constant": plain(value)}
            case Ref(kind, name):
                return {kind: name}
        assert isinstance(node, Apply)
        return {"function": node.function, "arguments": [positions[a] for a in node.arguments]}

    body = plain(ir)
    expressions = [describe(node) for node in positions]
    return json.dumps({"version": VERSION, **body, "expressions": expressions}, allow_nan=False)
