"""Simulates the examples' data. `python simulate.py FOLDER` writes the CSV files there."""

import sys
from pathlib import Path

import sdtlang

HERE = Path(__file__).parent
RATINGS = {"participants": 24, "trials": 200, "ratings": 6}
PEOPLE = {"sd(dprime)": 0.4, "sd(c)": 0.25}

# Each file, with the model that it comes from and all that `sdtlang.simulate` is told.
STUDIES = {
    "recognition": (
        "recognition",
        {
            "participants": {"person": 30},
            "stimuli": {"word": 60},
            "values": {
                "dprime": 1.2,
                "c": 0.15,
                "sd(dprime, person)": 0.4,
                "sd(c, person)": 0.25,
                "sd(dprime, word)": 0.3,
                "sd(c, word)": 0.2,
            },
            "seed": 1,
        },
    ),
    "lies": (
        "lies",
        {
            "participants": {"Participant": 60},
            "stimuli": {"Stimulus": 32},
            "between": {"Training": ["None", "Bogus", "Emotion"]},
            "between_stimuli": {"LieType": ["Affective", "Experiential"], "isLie": ["No", "Yes"]},
            "values": {
                "dprime": {"None": 0.4, "Bogus": 0.4, "Emotion": 0.9},
                "c": 0.2,
                "sd(dprime)": 0.3,
                "sd(c, Participant)": 0.25,
                "sd(c, Stimulus)": 0.2,
            },
            "seed": 1,
        },
    ),
    "ratings": (
        "unequal_variance",
        {
            **RATINGS,
            "values": {
                "dprime": 1.5,
                "c": -0.05,
                "sigma": 1.3,
                "spacing": 0.55,
                **PEOPLE,
                "sd(log(sigma))": 0.1,
                "sd(log(spacing))": 0.2,
            },
            "seed": 1,
        },
    ),
    "dual_process": (
        "dual_process",
        {
            **RATINGS,
            "values": {
                "dprime": 0.9,
                "c": 0.1,
                "recollection": 0.3,
                "spacing": 0.55,
                **PEOPLE,
                "sd(logit(recollection))": 0.5,
            },
            "seed": 1,
        },
    ),
    "mixture": (
        "mixture",
        {
            **RATINGS,
            "values": {
                "dprime": 2.2,
                "c": -0.2,
                "attention": 0.7,
                "spacing": 0.6,
                **PEOPLE,
                "sd(logit(attention))": 0.5,
            },
            "seed": 1,
        },
    ),
    "meta_dprime": (
        "meta_dprime",
        {
            **RATINGS,
            "ratings": 3,
            "values": {
                "dprime": 1.5,
                "c": 0.1,
                "mratio": 0.8,
                "spacing": 0.55,
                **PEOPLE,
                "sd(log(mratio))": 0.3,
            },
            "seed": 1,
        },
    ),
    "lapses": (
        "lapses",
        {
            "participants": 12,
            "trials": 600,
            "within": {"contrast": [0.02, 0.04, 0.08, 0.16, 0.32]},
            "values": {
                "dprime": {0.02: 0.5, 0.32: 8},
                "k": 1,
                "lapse": 0.05,
                "sd(log(dprime))": 0.25,
                "sd(k)": 0.25,
            },
            "seed": 1,
        },
    ),
    "forced_choice": (
        "forced_choice",
        {
            "participants": 12,
            "trials": 300,
            "within": {"contrast": [0.02, 0.04, 0.08, 0.16, 0.32]},
            "values": {"dprime": {0.02: 0.4, 0.32: 6.4}, "lapse": 0.04, "sd(log(dprime))": 0.25},
            "seed": 1,
        },
    ),
}


def simulated(name):
    model, options = STUDIES[name]
    trials = sdtlang.simulate(HERE / f"{model}.sdt", **options)
    if name == "lies":
        trials.insert(2, "LieType", trials.pop("LieType"))
    return trials


if __name__ == "__main__":
    for name in STUDIES:
        path = Path(sys.argv[1] if sys.argv[1:] else HERE, f"{name}.csv")
        simulated(name).to_csv(path, index=False, lineterminator="\n")
