"""A cluster of two worker processes on loopback, against the same work done locally."""

import os
import signal

import numpy as np
import pandas as pd
import pytest
from cases import BOOST, CASES, LABELS, accounts
from distributed import Client, LocalCluster, SchedulerPlugin
from firms import cross_section, panel
from small_bert import WORDS, write_bert

import ledgerwood as lw


def two_workers():
    return LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def client():
    with two_workers() as cluster, Client(cluster, set_as_default=False) as connected:
        yield connected


class Watch(SchedulerPlugin):
    """Records who finishes each task of that name. It may end the worker that is handed the `fatal`-th."""

    name = "watch"

    def __init__(self, task, fatal=None, pids=None):
        self.task, self.fatal, self.pids, self.started, self.finishers = task, fatal, pids, [], []

    def start(self, scheduler):
        self.scheduler = scheduler

    def transition(self, key, start, finish, *args, worker=None, **kwargs):
        if not str(key).startswith(self.task):
            return
        if (start, finish) == ("processing", "memory"):
            self.finishers.append(worker)
        if finish == "processing":
            self.started.append(key)
            if len(self.started) == self.fatal:
                os.kill(self.pids[self.scheduler.tasks[key].processing_on.address], signal.SIGKILL)


def watch(client, task, fatal=None):
    client.wait_for_workers(2)
    client.cluster.scheduler.plugins.pop("watch", None)
    client.register_plugin(Watch(task, fatal, client.run(os.getpid)))
    return client.cluster.scheduler.plugins["watch"]


def files_of(result, folder):
    result.save(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("verb", ["distress", "fraud", "forecast", "value", "train"])
def test_fits_run_as_tasks_and_give_the_local_files(client, tmp_path, verb):
    data, options = CASES[verb]
    tasks = watch(client, "fit")
    remote = getattr(lw, verb)(data(), client=client, **options)
    assert len(tasks.finishers) >= (1 if verb == "train" else 2)
    assert files_of(remote, tmp_path / "remote") == files_of(getattr(lw, verb)(data(), **options), tmp_path / "local")


def test_windows_and_candidates_outlive_a_worker(client, tmp_path):
    options = {"target": "y", "test_from": 2015, "search": {"max_depth": [1, 2, 3]}, "learner": "boost"}
    options["set"] = {"n_estimators": 30}
    tasks = watch(client, "fit", fatal=6)
    remote = lw.distress(panel(), client=client, **options)
    assert len(tasks.started) > len(set(tasks.started)) >= 4 * 3 * 3  # windows and the final fit, candidates, folds
    assert files_of(remote, tmp_path / "remote") == files_of(lw.distress(panel(), **options), tmp_path / "local")


def test_text_is_embedded_here_and_its_components_are_sent(client, tmp_path):
    write_bert(tmp_path / "bert")
    frame = cross_section(200).assign(about=[" ".join(WORDS[i % 7 : i % 7 + 3]) for i in range(200)])
    options = {"target": "y", "text": "about", "text_model": tmp_path / "bert", **BOOST}
    tasks = watch(client, "fit")
    assert (
        lw.train(frame, client=client, **options)
        .model.predict(frame)
        .equals(lw.train(frame, **options).model.predict(frame))
    )
    assert tasks.finishers


def test_a_workers_refusal_is_the_local_one(client):
    frame = cross_section().assign(y=lambda rows: rows.index == 0)
    messages = []
    for where in (client, None):
        with pytest.raises(ValueError, match="Too little") as raised:
            lw.train(frame, target="y", client=where, **BOOST)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]


@pytest.fixture
def by_year(tmp_path):
    """A folder with a part for each year, so that no part holds a firm's history, and the same rows as one frame."""
    frame = accounts().sort_values("year", kind="stable", ignore_index=True)
    frame.to_parquet(tmp_path / "parts", partition_cols="year")
    return tmp_path / "parts", frame


@pytest.mark.parametrize("fatal", [None, 3])
def test_ratios_over_partitions_equal_the_local_ones(client, by_year, fatal):
    folder, frame = by_year
    tasks = watch(client, "_run_part", fatal)
    remote, local = lw.ratios(folder, client=client), lw.ratios(frame)
    pd.testing.assert_frame_equal(remote.ratios, local.ratios, check_exact=True)
    pd.testing.assert_frame_equal(remote.reasons, local.reasons, check_like=True)
    assert len(set(tasks.started)) == frame.year.nunique()
    assert len(tasks.started) > len(set(tasks.started)) or not fatal


def test_scores_over_partitions_equal_the_local_ones(client, by_year, tmp_path):
    folder, frame = by_year
    model = lw.train(frame, target="failed", drop="misstated", **BOOST).model
    remote = model.score(folder, client=client, explain=True, out=tmp_path / "out")
    local = model.score(frame, explain=True)
    pd.testing.assert_frame_equal(remote.predictions, local.predictions, check_exact=True)
    saved = pd.read_parquet(tmp_path / "out" / "contributions").sort_values("row")
    np.testing.assert_array_equal(saved, local.contributions)
    with pytest.raises(ValueError, match="exists already"):
        remote.save(tmp_path / "out")


@pytest.mark.parametrize("market_risk", [False, True])
def test_a_valuation_is_split_only_where_firms_do_not_meet(client, by_year, market_risk):
    folder, frame = by_year
    options = {"market_cap": "Market value", "drop": LABELS, "test_size": 0.2, "skip_return_test": True, **BOOST}
    model = lw.value(frame, market_risk=market_risk, **options).model
    remote, local = model.score(folder, client=client), model.score(frame)
    assert (remote.to_dask().npartitions == 1) == market_risk
    pd.testing.assert_frame_equal(remote.predictions, local.predictions, check_exact=True)
    pd.testing.assert_frame_equal(remote.peers, local.peers, check_exact=True)


def test_rows_without_firms_are_scored_where_they_lie(client, tmp_path):
    frame = cross_section()
    for part in range(12):
        frame[50 * part : 50 * part + 50].to_parquet(tmp_path / f"part.{part}.parquet", index=False)
    model = lw.train(frame, target="y", **BOOST).model
    remote = model.score(tmp_path, client=client)
    assert remote.to_dask().npartitions == 12
    pd.testing.assert_frame_equal(remote.predictions, model.score(tmp_path).predictions, check_exact=True)


def test_a_filter_may_empty_a_part(client, by_year):
    folder, frame = by_year
    options = {"where": f"firm == '{frame.firm[0]}'", "only": ["roe"]}
    remote = lw.ratios(folder, client=client, **options)
    pd.testing.assert_frame_equal(remote.ratios, lw.ratios(frame, **options).ratios, check_exact=True)
    with pytest.raises(ValueError, match="no row passes"):
        lw.ratios(folder, client=client, where="year < 1900")
