"""The text of a hypothesis, as arithmetic on parameters and SDT quantities."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np

from sdtlang.arrays import Floats
from sdtlang.design import Design
from sdtlang.errors import Error, Note, suggest
from sdtlang.expr import Expr, Ref, evaluate
from sdtlang.ir import Parameters, effect_names, population_draws
from sdtlang.model.arithmetic import to_expr
from sdtlang.posterior.quantities import NAMES, SETTING_OF, Selection
from sdtlang.posterior.reading import Average, context_notes, quantity_draws
from sdtlang.posterior.reference import reference_grid
from sdtlang.syntax import parse_expression, unwrap
from sdtlang.syntax.tree import Binary, Call, Name, Node, Number, String, Unary, map_children

Leaf: TypeAlias = Callable[[Parameters], Floats]

_SIGNS = {"<": -1, "<=": -1, ">": 1, ">=": 1, "=": 0, "==": 0}


@dataclass(frozen=True, eq=False)
class Claim:
    """That `difference`, the left side minus the right, has this `sign`."""

    difference: Expr
    sign: int
    leaves: dict[Ref, Leaf]  # a raw parameter's is under its name
    notes: list[Note]

    def draws(self, parameters: Parameters) -> Floats:
        values = {ref: leaf(parameters) for ref, leaf in self.leaves.items()}
        return np.broadcast_to(evaluate(self.difference, values), len(parameters))


def read_claim(design: Design, example: Parameters, text: str, average: Average) -> Claim:
    match node := unwrap(parse_expression(text, "<hypothesis>")):
        case Binary(operator, left, right) if operator in _SIGNS:
            reader = _Reader(design, example, average)
            difference = reader.expression(left) - reader.expression(right)
            if not reader.leaves:
                raise Error("this hypothesis names no parameter or quantity", node.span)
            return Claim(difference, _SIGNS[operator], reader.leaves, reader.notes)
    hint = "it needs one of `<`, `>` and `=`, as in dprime() > 0"
    if isinstance(node, Binary) and node.operator == "<-":
        hint = "put a space between `<` and `-`"
    raise Error("a hypothesis compares two things", node.span, hint)


@dataclass(frozen=True, eq=False)
class _Reader:
    design: Design
    example: Parameters
    average: Average
    leaves: dict[Ref, Leaf] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def expression(self, node: Node) -> Expr:
        return to_expr(self._named(node), lambda name: Ref("local", name.text))

    def _named(self, node: Node) -> Node:
        """The tree with each parameter and quantity as one name. To R, `a:b[1]` is arithmetic."""
        match node:
            case Name(text):
                return self._parameter(text, node)
            case Binary(":"):
                signs, text = re.findall(r"([-+]*)(.*)", "".join(node.span.text.split()))[0]
                name = self._parameter(text, node)
                return Unary("-", name, span=node.span) if signs.count("-") % 2 else name
            case Call("["):
                return self._parameter("".join(node.span.text.split()), node)
            case Call(function) if function in NAMES:
                return self._quantity(node)
        return map_children(node, self._named)

    def _parameter(self, text: str, node: Node) -> Name:
        ir = self.design.ir
        population = population_draws(ir, self.example)
        effects = {
            name: (at, *divmod(place, len(block.effects)))
            for at, block in enumerate(ir.blocks)
            for place, name in enumerate(effect_names(block))
        }
        spellings = (f"b_{text}", text, f"bsp_{text}")
        name = next((each for each in spellings if each in population or each in effects), None)
        if name is None:
            hint = suggest(text, [each.removeprefix("b_") for each in population])
            if (quantity := text.partition("[")[0]) in NAMES:
                number = "2" * (quantity == "threshold")
                hint = f"the SDT quantity takes brackets, as in {quantity}({number})"
            raise Error(f"no parameter is named `{text}`", node.span, hint)
        if name in population:
            self.leaves[Ref("local", name)] = lambda values: population_draws(ir, values)[name]
        else:
            block, level, effect = effects[name]
            self.leaves[Ref("local", name)] = lambda v: v.effects[block][:, level, effect]
        return Name(name, span=node.span)

    def _quantity(self, call: Call) -> Name:
        name, settings = call.function, {}
        numbers = [each.value for each in call.arguments if each.name is None]
        if name in SETTING_OF or name == "threshold":
            if len(numbers) != 1 or not isinstance(numbers[0], Number):
                hint = f"as in {name}({2 if name == 'threshold' else 0.1})"
                raise Error(f"`{name}()` needs one number before any conditions", call.span, hint)
            if name == "threshold":
                name = f"threshold[{numbers[0].value:g}]"
            else:
                settings = {SETTING_OF[name]: numbers[0].value}
        elif numbers:
            hint = f'as in {name}(group = "treated")'
            raise Error("a condition needs the name of its column", numbers[0].span, hint)
        at = {each.name: _level(each.value) for each in call.arguments if each.name}
        if len(at) + len(numbers) < len(call.arguments):
            raise Error("a column is given twice", call.span)
        try:
            grid = reference_grid(self.design, at=at)
            selection = Selection([name], settings, self.average == "population")
            selection = replace(selection, criterion_only=grid.criterion_only)
            quantity_draws(grid, self.example, selection)
        except Error as error:
            raise Error(error.message, error.span or call.span, error.hint) from None
        key = f" {call.span.text}"  # no parameter's name starts with a space
        self.leaves[Ref("local", key)] = lambda v: quantity_draws(grid, v, selection)[name][0]
        self.notes.extend(context_notes(grid, self.average))
        return Name(key, span=call.span)


def _level(node: Node) -> str | float:
    match node:
        case String(text) | Name(text):
            return text
        case Number(value):
            return value
        case Unary("-", Number(value)):
            return -value
    raise Error("a condition takes one level or number", node.span, 'as in group = "treated"')
