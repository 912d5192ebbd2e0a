"""What brms has and this language does not, each refused by name with the nearest way on."""

from sdtlang.errors import Error, Span

_MIXTURE = "for mixture SDT write `response ~ sdt(signal)` with `attention ~ 1`, or `lapse ~ 1`"
_CUSTOM = (
    "`response ~ sdt(signal)` has unequal variance (`sigma ~ 1`), dual process "
    "(`recollection ~ 1`) and meta-d′ (`mratio ~ 1`), and `correct ~ mafc(m)` has forced choice"
)
_RATINGS = "for ratings use `family(cumulative(probit))` or `rating ~ sdt(signal)`"

_WAYS_ON = {
    "s t2 te ti gp": "for a curve, use `poly(x, 2)`, `mo(x)` or `nlf()`",
    "me mi": "use the column as it stands; rows with missing values are dropped",
    "cs cse": "`rating ~ sdt(signal)` with `spacing ~ x` lets each threshold depend on x",
    "mm mmc": "each row belongs to one level of a grouping factor",
    "ar ma arma cosy unstr car sar fcor autocor acformula": "use the last trial as a predictor",
    "mvbind mvbf mvbrmsformula set_rescor resp": "fit one response at a time",
    "mixture": _MIXTURE,
    "custom_family stanvar stanvars stan_funs": _CUSTOM,
    "sratio cratio acat categorical multinomial hurdle_cumulative": _RATINGS,
    "beta_binomial zero_inflated_binomial": "use `binomial`, with a group term for each row",
    "horseshoe R2D2 lasso": "use a fixed prior such as `double_exponential(0, 1)`",
    "fit": "brms then ignores the formula, data and priors; use `update()` instead",
    "subset": "keep rows with a `filter(...)` statement",
    "cens trunc se rate dec vint vreal index cat bhaz": _CUSTOM,
}
_WAY_ON = {name: way for names, way in _WAYS_ON.items() for name in names.split()}


def refusal(name: str, span: Span, shown: str | None = None) -> Error:
    return Error(f"`{shown or name}` is not supported", span, _WAY_ON.get(name))


def refuse_known(function: str, span: Span) -> None:
    """Raise if this is a function of brms that has no counterpart here."""
    if function in _WAY_ON:
        raise refusal(function, span, f"{function}()")
