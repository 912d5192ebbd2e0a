import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from scipy import stats

import sdtlang
from sdtlang.studies import planning
from tests.studies.cases import BUILT_IN, STUDY

REPLICATES = 10


def power(**options):
    return sdtlang.power(BUILT_IN, **STUDY | {"replicates": REPLICATES} | options)


def assert_same(first, second):
    pd.testing.assert_frame_equal(first.replicates, second.replicates, check_exact=True)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return tmp_path_factory.mktemp("study") / "study.jsonl"


@pytest.fixture(scope="module")
def local(saved):
    return power(workers=1, file=saved)


def test_the_table_has_the_contrast_in_the_order_of_the_design(local):
    [row] = local.table.to_dict("records")
    assert list(row.values())[:5] == [12, 60, "dprime", "a - b", pytest.approx(0.6)]
    assert (row["replicates"], row["failed"]) == (REPLICATES, 0)
    assert local.replicates["mean"].nunique() == REPLICATES


def test_power_and_width_agree_with_the_normal_approximation():
    # Gourevitch and Galanter's variance of d′, for 100 noise and 100 signal trials.
    rate = stats.norm.cdf(0.175)
    error = (2 * rate * (1 - rate) / 100) ** 0.5 / stats.norm.pdf(0.175)
    options = {"trials": 200, "replicates": 60, "draws": 1500, "workers": 1, "progress": False}
    study = sdtlang.power("y | trials(n) ~ sdt(x)", values={"dprime": 0.35, "c": 0}, **options)
    row = study.table.iloc[0]
    assert row.width == pytest.approx(2 * 1.96 * error, rel=0.03)
    assert abs(row.power - stats.norm.sf(1.96 - 0.35 / error)) < 3 * row.power_mcse
    assert abs(row.bias) < 3 * row.bias_mcse
    assert abs(row.coverage - 0.95) < 3 * row.coverage_mcse
    assert row.least_ess >= 400


def test_processes_and_threads_give_the_same_results(local):
    assert_same(power(workers=2), local)
    with ThreadPoolExecutor(2) as executor:
        assert_same(power(executor=executor), local)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "study.py"
    call = f"sdtlang.power({BUILT_IN!r}, replicates=2, workers=2, **{STUDY!r})"
    script.write_text(f"import sdtlang\nprint('start')\nprint(len({call}.replicates))")
    run = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    assert run.stdout.split() == ["start", "2"]


def test_an_interrupted_study_resumes(local, saved, tmp_path, monkeypatch):
    lines, path = saved.read_text().splitlines(), tmp_path / "torn.jsonl"
    path.write_text("\n".join([*lines[:-2], lines[-2][:30]]))
    calls, real = [], planning._replicate
    monkeypatch.setattr(planning, "_replicate", lambda *a: calls.append(1) or real(*a))
    for _ in range(2):
        assert_same(power(workers=1, file=path), local)
        assert len(calls) == 2


def test_a_saved_study_takes_more_sizes_and_draws_them(local, saved, tmp_path):
    path = tmp_path / "more.jsonl"
    path.write_text(saved.read_text())
    study = power(workers=1, file=path, participants=[16, 12], replicates=2)
    assert list(study.table.participants) == [16, 12]
    assert list(study.replicates["mean"][2:]) == list(local.replicates["mean"][:2])
    assert len(path.read_text().splitlines()) == 1 + REPLICATES + 2
    curve, widths = (panel.lines[0] for panel in study.plot().axes)
    assert list(curve.get_xdata()) == [12, 16]
    assert list(widths.get_ydata()) == list(study.table.width[::-1])


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 2},
        {"level": 0.9},
        {"values": STUDY["values"] | {"c": 0.3}},
        {"between": {"group": ["a", "b"]}},
    ],
)
def test_another_study_is_never_mixed_in(local, saved, change):
    before = saved.read_bytes()
    with pytest.raises(sdtlang.Error, match="other settings"):
        power(file=saved, **change)
    assert saved.read_bytes() == before


def test_another_file_is_never_written_to(tmp_path):
    (path := tmp_path / "data.csv").write_text("a,b\n1,2\n")
    with pytest.raises(sdtlang.Error, match="holds no study"):
        power(file=path)
    assert path.read_text() == "a,b\n1,2\n"


def test_a_failed_fit_is_counted_shown_and_tried_again(local, tmp_path, monkeypatch):
    path, calls, real = tmp_path / "study.jsonl", [], planning.one_chain

    def fails_first(*arguments, **options):
        calls.append(1)
        if len(calls) == 1:
            raise sdtlang.Error("chain 1 failed")
        return real(*arguments, **options)

    monkeypatch.setattr(planning, "one_chain", fails_first)
    with pytest.warns(sdtlang.SdtWarning, match="1 of 3 fits failed"):
        study = power(workers=1, file=path, replicates=3)
    assert list(study.table[["replicates", "failed"]].iloc[0]) == [3, 1]
    assert study.replicates.failure[0] == "chain 1 failed"
    assert json.loads(path.read_text().splitlines()[1])[1] == {"failure": "chain 1 failed"}
    again = power(workers=1, file=path, replicates=3)
    assert list(again.replicates["mean"]) == list(local.replicates["mean"][:3])


def test_a_study_stops_if_every_fit_fails(monkeypatch):
    def fails(*_, **__):
        raise sdtlang.Error("there is no compiler")

    monkeypatch.setattr(planning, "one_chain", fails)
    with pytest.raises(sdtlang.Error, match="first 5 fits all failed: there is no compiler"):
        power(workers=1)


def test_a_cluster_that_loses_a_worker_gives_the_same_results(local, tmp_path):
    from distributed import Client, LocalCluster

    path = tmp_path / "study.jsonl"
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    # Without a dashboard, the scheduler still serves HTTP, by default on a fixed port.
    quiet = {"scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback, **quiet) as cluster,
        Client(cluster) as client,
    ):
        victim, finished, saved_by_then = min(client.run(os.getpid).values()), threading.Event(), []

        def kill_partway():
            while not finished.is_set():
                if path.exists() and (count := path.read_text().count("\n")) >= 2:
                    os.kill(victim, signal.SIGKILL)
                    saved_by_then.append(count)
                    finished.set()
                time.sleep(0.01)

        threading.Thread(target=kill_partway, daemon=True).start()
        try:
            study = power(scheduler=cluster.scheduler_address, file=path)
        finally:
            finished.set()
    assert saved_by_then[0] < REPLICATES - 2
    assert_same(study, local)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"contrast": "grop"}, "did you mean `group`"),
        ({"quantities": "lapse"}, "no quantity named"),
        ({"replicates": 1}, "2 or more"),
        ({"replicates": 10**9}, "the limit is"),
        ({"participants": []}, "at least one"),
        ({"rope": -1}, "`rope` must be"),
        ({"level": 95}, "between 0 and 1"),
        ({"workers": 0}, "1 or more"),
        ({"workers": 2, "scheduler": "anywhere"}, "only one of"),
        ({"executor": 2}, "must be a concurrent"),
        ({"seed": -1}, "`seed` must be"),
    ],
)
def test_mistakes_show_before_any_fit(change, words, monkeypatch):
    monkeypatch.delattr(planning, "run")
    with pytest.raises(sdtlang.Error, match=words):
        power(**change)
