"""Random text that is close enough to R to get past the parser, for fuzzing both grammars."""

from hypothesis import strategies as st

from sdtlang.brms import port
from sdtlang.errors import Error
from sdtlang.model import parse

WORDS = st.sampled_from(
    """y x g id d f p fit dprime criterion disc sigma Intercept TRUE FALSE NULL NA Inf . b sd cor
    probit identity brms noise bernoulli cumulative contr.sum 0 1 2 -1 0.5 30 1e308 1e999 0x1F 3L
    "a" "" "normal(0,1)" "y~x" "(" "%d" "{x}" "only" "\\u00e9" “q” `a+b`""".split()  # noqa: SIM905
)
FUNCTIONS = st.sampled_from(
    """bf lf nlf brm prior set_prior c list family bernoulli binomial cumulative sdt mafc counts
    trials weights thres confidence gr mo offset I Phi exp log pnorm normal uniform lkj dirichlet
    constant rep filter subset signal defaults sampler options contrasts factor relevel levels cbind
    update glmer glm mutate transform within rename select group_by summarise case_when across
    droplevels paste sprintf glue rbind data s mixture""".split()  # noqa: SIM905
)
KEYWORDS = st.sampled_from(
    """class coef group nlpar dpar lb ub nl center cmc family data newdata prior formula link by
    cor gr iter warmup control contrasts levels labels weights subset sep collapse x""".split()  # noqa: SIM905
)
OPERATORS = st.sampled_from("+ + - * / : ^ | || ~ %in% == & <- = $ %>% |> %<>%".split())  # noqa: SIM905
CONSTRUCTS = ("if ({}) {} else {}", "for (x in {}) {{\n{}\n{}}}", "function(x = {}) {{{}; {}}}")


def _compounds(inner):
    argument = inner | st.builds("{} = {}".format, KEYWORDS, inner)
    return st.one_of(
        st.builds("{}({})".format, FUNCTIONS, st.lists(argument, max_size=3).map(", ".join)),
        st.builds("{} {} {}".format, inner, OPERATORS, inner),
        st.builds(str.format, st.sampled_from(["({})", "-{}", "!{}", "~{}", "d[{}, ]"]), inner),
    )


expressions = st.recursive(WORDS, _compounds, max_leaves=6)


def _filled(*templates):
    return st.builds(str.format, st.sampled_from(templates), expressions, expressions, expressions)


models = st.builds(
    lambda first, rest: "\n".join([first, *rest]),
    _filled("y ~ {}", "y ~ x + ({} | {})", "y | {} ~ sdt(x)", "y ~ dprime * {}\ndprime ~ {}", "{}"),
    st.lists(_filled("{}", "dprime ~ {}", "x = {}", "prior({}, {})", "family({})"), max_size=2),
)
scripts = st.builds(
    lambda before, call, after: "\n".join(["d <- read.csv('d.csv')", *before, call, *after]),
    st.lists(
        _filled(
            *("{}", "f <- {}", "p <- {}", "d <- {}", "d$x <- {}", "contrasts(d$x) <- {}"),
            *("d <- d %>% mutate(x = {}) %>% filter({})", "options(contrasts = {})", *CONSTRUCTS),
        ),
        max_size=3,
    ),
    _filled(
        *(
            "fit <- brm(y ~ x, d, bernoulli)",
            "fit <- brm(y ~ {}, {}, bernoulli)",
            "brm({}, {}, {})",
        ),
        *("fit <- brm(y ~ x, d, bernoulli, {})", "fit <- glmer({} ~ x, d, binomial, {})"),
    ),
    st.lists(_filled("update(fit, {})", "update(fit, . ~ . + {}, prior = {})"), max_size=1),
)


def damaged(texts):
    """With a stretch cut out, and any characters put in."""
    return st.builds(
        lambda text, at, cut, added: text[:at] + added + text[at + cut :],
        texts,
        st.integers(0, 80),
        st.integers(0, 3),
        st.text(st.sampled_from("()[]{}\"'`\\\n,;#%") | st.characters(), max_size=2),
    )


def check_model(text):
    try:
        model = parse(text)
    except Error as error:
        assert error.span is not None
        assert error.span.start <= error.span.end <= len(error.span.source.text)
        assert str(error)
    else:
        assert parse(model.source.text) == model


def check_script(text):
    try:
        ported = port(f"{text}\nplot()")
    except Error as error:
        assert str(error)
    else:
        for each in ported.values():
            assert (each.model is None) != (each.refusal is None)
            assert each.report
