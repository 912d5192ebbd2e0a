"""What a formula file says, before any data are seen."""

from dataclasses import dataclass, field
from typing import Literal

from sdtlang.errors import Source, Span
from sdtlang.syntax.tree import Located, Node

# The response's own formula has no name, so that users may call a parameter `mu`.
MEAN = ""


@dataclass(frozen=True)
class Term:
    """A product of variables, in their order of first appearance in the formula."""

    variables: tuple[Node, ...]


@dataclass(frozen=True)
class Terms:
    """An expanded right-hand side, with its terms in R's order."""

    intercept: bool
    terms: tuple[Term, ...]
    offsets: tuple[Node, ...] = ()


@dataclass(frozen=True)
class GroupTerm(Located):
    """`(terms |label| a:b)`. Nesting is expanded, so `(x | a/b)` is two of these."""

    terms: Terms
    factors: tuple[Node, ...]
    correlated: bool = True
    label: str | None = None
    by: Node | None = None


@dataclass(frozen=True)
class LinearFormula(Located):
    """`0 + Intercept` arrives as an intercept with `center` off."""

    name: str
    role: Literal["mean", "nlpar", "dpar"]
    population: Terms
    groups: tuple[GroupTerm, ...] = ()
    center: bool = True
    cmc: bool = True
    written: Node | None = field(default=None, compare=False, repr=False)  # the right side


@dataclass(frozen=True)
class NonlinearFormula(Located):
    """Arithmetic on columns and on other formulas' names, which never form a cycle."""

    name: str
    body: Node


@dataclass(frozen=True)
class Response(Located):
    value: Node
    trials: Node | None = None
    weights: Node | None = None
    confidence: Node | None = None
    threshold_count: int | None = None
    threshold_groups: Node | None = None


@dataclass(frozen=True)
class OutcomeCounts(Located):
    hits: Node
    misses: Node
    false_alarms: Node
    correct_rejections: Node


@dataclass(frozen=True)
class YesNo:
    """brms's `bernoulli` and `binomial`."""

    link: str


@dataclass(frozen=True)
class Cumulative:
    link: str


@dataclass(frozen=True)
class Detection:
    """`sdt(...)`; its argument is the model's `signal`."""

    origin: Literal["midpoint", "noise"] = "midpoint"
    noise: str = "normal"
    link_dprime: Literal["identity", "log"] = "identity"
    meta_criterion: Literal["absolute", "relative"] = "absolute"


@dataclass(frozen=True)
class ForcedChoice:
    """`mafc(...)`, with a number of alternatives or a column of them."""

    alternatives: Node
    link_dprime: Literal["identity", "log"] = "identity"


Family = YesNo | Cumulative | Detection | ForcedChoice


@dataclass(frozen=True)
class Column(Located):
    name: str
    value: Node


@dataclass(frozen=True)
class Filter(Located):
    condition: Node


@dataclass(frozen=True)
class Contrasts(Located):
    column: str
    value: Node


Step = Column | Filter | Contrasts


@dataclass(frozen=True)
class PriorStatement(Located):
    """`distribution` is a key of `families.priors.DISTRIBUTIONS`, or `constant`, `lkj`,
    `dirichlet` or `flat`. `parameter` is the `nlpar` or `dpar`."""

    distribution: str
    arguments: tuple[float, ...]
    class_: str = "b"
    coef: str | None = None
    group: str | None = None
    parameter: str = MEAN
    lower: float | None = None
    upper: float | None = None


SAMPLER_RANGES = {
    "chains": (1, 1000),
    "draws": (1, 10**9),
    "warmup": (0, 10**9),
    "seed": (0, 2**32 - 1),
    "max_treedepth": (1, 30),
}
LEAST_ADAPT_DELTA = 0.1


@dataclass(frozen=True)
class Sampler:
    """What the user asked of the sampler. `draws` are kept from each chain, after warm-up."""

    chains: int | None = None
    draws: int | None = None
    warmup: int | None = None
    seed: int | None = None
    adapt_delta: float | None = None
    max_treedepth: int | None = None
    prior_only: bool = False


@dataclass(frozen=True)
class Model:
    source: Source
    response: Response | OutcomeCounts
    family: Family
    linear: tuple[LinearFormula, ...]
    nonlinear: tuple[NonlinearFormula, ...] = ()
    steps: tuple[Step, ...] = ()
    signal: Node | None = None
    priors: tuple[PriorStatement, ...] = ()
    brms_defaults: bool = False
    sampler: Sampler = Sampler()
    # From `options(contrasts = ...)`: for unordered and for ordered factors with no coding.
    default_contrasts: tuple[Node, Node] | None = None

    @property
    def span(self) -> Span:
        """Where to point when a mistake belongs to the model as a whole."""
        return self.response.span
