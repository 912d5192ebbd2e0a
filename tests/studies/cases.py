"""Models and designs that the tests share. All fits here run on the probit GLMM's binary."""

BUILT_IN = "y ~ sdt(x)\ndprime + criterion ~ group + (1 |p| id)"
GROUPS = {"between": {"group": ["b", "a"]}}
VALUES = {
    "dprime": {"b": 1.0, "a": 1.6},
    "c": 0.2,
    "sd(dprime)": 0.4,
    "sd(c)": 0.25,
    "cor(dprime, c)": 0.5,
}
STUDY = {
    **GROUPS,
    "values": VALUES,
    "participants": 12,
    "trials": 60,
    "contrast": "group",
    "draws": 800,
    "progress": False,
}
