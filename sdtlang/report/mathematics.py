"""A model as equations, in MathML. Each is a list of pieces, between which a line may break."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from html import escape

from sdtlang.design import Design
from sdtlang.design.layout import Layout
from sdtlang.errors import printable
from sdtlang.model.spec import MEAN, Cumulative, Detection, ForcedChoice, YesNo
from sdtlang.syntax import deparse
from sdtlang.syntax.tree import Binary, Call, Name, Node, Parenthesised, Sum, Unary, unwrap

_MOST_TERMS = 24
_CDFS = {
    "normal": "Φ",
    "logistic": "logistic",
    "gumbel_min": "Gmin",
    "gumbel_max": "Gmax",
    "probit": "Φ",
    "logit": "logistic",
    "cloglog": "Gmin",
}
_CDF_WORDS = {
    "Φ": "Φ is the standard normal distribution function.",
    "logistic": "logistic(x) is 1 / (1 + exp(−x)).",
    "Gmin": "Gmin(x) is 1 − exp(−exp(x)).",
    "Gmax": "Gmax(x) is exp(−exp(−x)).",
}
_SYMBOLS = {
    "dprime": "d′",
    "sigma": "σ",
    "lapse": "ε",
    "recollection": "R",
    "attention": "λ",
    "mratio": "M",
    "disc": "disc",
}
_LINKS = {
    **dict.fromkeys(("sigma", "mratio", "disc"), "log"),
    **dict.fromkeys(("lapse", "recollection", "attention"), "logit"),
}
_OPERATORS = {"-": "−", "*": "·", "<=": "≤", ">=": "≥", "!=": "≠", "==": "="}


@dataclass(frozen=True)
class Equation:
    """`pieces` are MathML in which all users' text is escaped. `words` are plain text."""

    pieces: tuple[str, ...]
    words: str = ""


def equations(design: Design) -> list[Equation]:
    symbols = _symbols(design.layout)
    return [
        *_likelihood(design, symbols),
        *(
            Equation((_left(design.layout, f.name, symbols), _is(_node(f.body, symbols))))
            for f in design.model.nonlinear
            if f.name != MEAN or not _is_identity(design)
        ),
        *_predictors(design, symbols),
    ]


def _name(text: str) -> str:
    return f"<mi>{escape(printable(text))}</mi>"


def _sub(base: str, index: object) -> str:
    return f"<msub>{_name(base)}<mtext>{escape(printable(str(index)))}</mtext></msub>"


def _sign(text: str) -> str:
    return f'<mo form="infix">{escape(_OPERATORS.get(text, text))}</mo>'


def _row(text: str, **parts: str) -> str:
    """MathML from our own words, each set off by spaces. `parts` fill the words that name them."""

    def piece(word: str) -> str:
        if word in parts:
            return parts[word]
        if word in "()[]":
            return f'<mo stretchy="false">{word}</mo>'
        if word in "=+−·∼≤>/,∫":
            return f"<mo>{escape(word)}</mo>"
        return f"<mn>{word}</mn>" if word.isdigit() else _name(word)

    return "".join(map(piece, text.split()))


def _is(right: str) -> str:
    return _sign("=") + right


def _bracketed(inner: str) -> str:
    return _row("( x )", x=inner)


def _fraction(top: str, bottom: str) -> str:
    return f"<mfrac><mrow>{top}</mrow><mrow>{bottom}</mrow></mfrac>"


def _power(base: str, exponent: str) -> str:
    return f"<msup><mrow>{base}</mrow><mrow>{exponent}</mrow></msup>"


def _node(node: Node, symbols: Mapping[str, str]) -> str:
    def of(inner: Node) -> str:
        return _node(inner, symbols)

    match node:
        case Name(text):
            return symbols.get(text) or _name(text)
        case Parenthesised(inner):
            return _bracketed(of(inner))
        case Unary(operator, operand):
            return (
                f"<mrow><mo>{escape(_OPERATORS.get(operator, operator))}</mo>{of(operand)}</mrow>"
            )
        case Sum(operands, operators):
            rest = zip(operators, operands[1:], strict=True)
            return of(operands[0]) + "".join(_sign(sign) + of(each) for sign, each in rest)
        case Binary("/", left, right):
            return _fraction(of(unwrap(left)), of(unwrap(right)))
        case Binary("^", left, right):
            return _power(of(left), of(unwrap(right)))
        case Binary(operator, left, right):
            return of(left) + _sign(operator) + of(right)
        case Call(function, arguments):
            given = (
                (_name(a.name) + _sign("=") if a.name else "") + of(a.value) for a in arguments
            )
            return _name("Φ" if function == "Phi" else function) + _bracketed(_row(",").join(given))
    return f"<mn>{escape(deparse(node))}</mn>"


def _symbols(layout: Layout) -> dict[str, str]:
    """The family's own parameters have their usual letters. Users' keep their names."""
    symbols = {name: _name(_SYMBOLS[name]) for name in layout.roots if name in _SYMBOLS}
    if isinstance(family := layout.model.family, Detection):
        symbols["criterion"] = _name("c" if family.origin == "midpoint" else "k")
        symbols |= {name: _sub("g", at + 1) for at, name in enumerate(layout.gaps)}
    return symbols | {MEAN: _name("η")}


def _link(layout: Layout, name: str) -> str | None:
    family = layout.model.family
    has_log_dprime = isinstance(family, Detection | ForcedChoice) and family.link_dprime == "log"
    if name in layout.gaps or (name == "dprime" and has_log_dprime):
        return "log"
    return _LINKS.get(name) if name in layout.roots else None


def _left(layout: Layout, name: str, symbols: Mapping[str, str]) -> str:
    symbol, link = symbols.get(name) or _name(name), _link(layout, name)
    return _name(link) + _bracketed(symbol) if link else symbol


def _is_identity(design: Design) -> bool:
    return design.model.family == YesNo("identity")


def _likelihood(design: Design, symbols: Mapping[str, str]) -> Iterator[Equation]:
    roots = design.layout.roots
    match design.model.family:
        case YesNo("identity"):
            bodies = [_node(f.body, symbols) for f in design.model.nonlinear if f.name == MEAN]
            right = bodies[0] if bodies else symbols[MEAN]
            yield Equation((_row("P ( yes )"), _is(right)), _CDF_WORDS["Φ"] * ("Φ" in right))
        case YesNo(link):
            yield Equation((_row(f"P ( yes ) = {_CDFS[link]} ( η )"),), _CDF_WORDS[_CDFS[link]])
        case Cumulative(link):
            distance = "disc · ( t − η )" if "disc" in roots else "t − η"
            words = f"{_CDF_WORDS[_CDFS[link]]} The thresholds τ are in increasing order"
            if groups := design.layout.threshold_groups:
                words += f", and each level of `{deparse(groups)}` has its own"
            line = _row(f"P ( rating ≤ j ) = {_CDFS[link]} ( {distance} )", t=_sub("τ", "j"))
            yield Equation((line,), f"{words}.")
        case ForcedChoice(alternatives):
            chance = "∫ φ ( x − d′ ) · others · dx"
            chance = f"ε / m + ( 1 − ε ) · {chance}" if "lapse" in roots else chance
            line = _row(f"P ( correct ) = {chance}", others=_power(_row("Φ ( x )"), _row("m − 1")))
            words = "φ and Φ are the standard normal density and distribution function, and m, the "
            words += f"number of alternatives, is `{deparse(alternatives)}`."
            yield Equation((line,), words + " ε is the lapse rate." * ("lapse" in roots))
        case Detection() as family:
            yield from _detection(design, family)


def _detection(design: Design, family: Detection) -> Iterator[Equation]:
    """`Q(t)` is the chance that a response lies above the threshold t."""
    roots, cdf, count = design.layout.roots, _CDFS[family.noise], len(design.ir.categories)
    score = _row("t − s · d′")
    score = _fraction(score, _power(_name("σ"), _name("s"))) if "sigma" in roots else score
    above = _row(f"1 − {cdf} ( x )", x=score)
    words = ["Q(t) is the chance of a response above t; s is 1 on signal trials and 0 on noise"]
    if "attention" in roots:
        above = _row(f"λ · [ x ] + ( 1 − λ ) · [ 1 − {cdf} ( t ) ]", x=above)
        words.append("λ is the chance that a signal is attended")
    if "recollection" in roots:
        above = _row("s · R + ( 1 − s · R ) · [ x ]", x=above)
        words.append("R is the chance of recollection")
    yield Equation((_row("Q ( t )"), _is(above)), f"{'; '.join(words)}. {_CDF_WORDS[cdf]}")

    is_yes_no, words = count == 2 or "mratio" in roots, []
    left, right = ("P ( yes )", "Q ( k )") if is_yes_no else ("P ( rating > j )", "Q ( tj )")
    if "lapse" in roots:
        right = f"( 1 − ε ) · {right} + ε " + ("/ 2" if is_yes_no else f"· ( 1 − j / {count} )")
        words.append("ε is the chance of a lapse, in which every response is equally likely.")
    if not is_yes_no:
        words.append(f"The {count - 1} thresholds t spread outwards from k, with the gaps g.")
    yield Equation((_row(f"{left} = {right}", tj=_sub("t", "j")),), " ".join(words))
    if family.origin == "midpoint":
        yield Equation((_row("k = c + d′ / 2"),))
    if "mratio" in roots:
        yield Equation(
            (_row("meta-d′ = M · d′"),),
            "Given the answer, confidence is that of an observer with the sensitivity meta-d′ and "
            f"the criterion {'M·c' if family.meta_criterion == 'relative' else 'c'}, whose "
            "thresholds spread outwards from that criterion with the gaps g.",
        )


def _predictors(design: Design, symbols: Mapping[str, str]) -> Iterator[Equation]:
    ir, count = design.ir, 0
    keys = ((b.group, e.predictor, e.label) for b in ir.blocks for e in b.effects)
    effects = {key: place + 1 for place, key in enumerate(dict.fromkeys(keys))}
    for predictor in ir.predictors:
        if any(ir.unknowns[c.unknown].kind == "threshold" for c in predictor.coefficients):
            continue
        labels = dict.fromkeys(c.label for c in predictor.coefficients)
        terms = [_term(_sub("β", count + at), label) for at, label in enumerate(labels)]
        terms[_MOST_TERMS:] = [_name("⋯")] * (len(terms) > _MOST_TERMS)
        count += len(labels)
        terms += [
            _term(_sub("u", f"{number},{group}"), label)
            for (group, name, label), number in effects.items()
            if name == predictor.name
        ]
        terms += [_name("offset")] * (predictor.name in ir.rows.offsets)
        first, *rest = terms or [_row("0")]
        left = _left(design.layout, predictor.name, symbols)
        yield Equation((left + _is(first), *(_sign("+") + term for term in rest)))
    yield from dict.fromkeys(_distributions(design, effects))


def _term(coefficient: str, label: str) -> str:
    return coefficient if label == "Intercept" else coefficient + _sign("·") + _name(label)


def _distributions(
    design: Design, numbers: Mapping[tuple[str, str, str], int]
) -> Iterator[Equation]:
    by = {g.name: deparse(g.by) for g in design.layout.groupings if g.by is not None}
    for block in design.ir.blocks:
        own = [numbers[block.group, e.predictor, e.label] for e in block.effects]
        terms = [_sub("u", f"{number},{block.group}") for number in own]
        split = f"Each level of `{by[block.group]}` has its own." if block.group in by else ""
        for correlation in block.correlations:
            first, *rest = (terms[at] for at in correlation.effects)
            normal = _row(") ∼ MVNormal ( 0 , x )", x=_sub("Σ", own[correlation.effects[0]]))
            pieces = (_row("( x", x=first), *(_row(", x", x=term) for term in rest), normal)
            yield Equation(
                pieces, f"The covariance matrix Σ is made of SDs and correlations. {split}".strip()
            )
        together = {at for correlation in block.correlations for at in correlation.effects}
        for at in sorted(set(range(len(own))) - together):
            yield Equation(
                (_row("u ∼ Normal ( 0 , v )", u=terms[at], v=_sub("sd", own[at])),), split
            )
