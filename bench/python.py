"""What Python adds to a fit and a batch score, and one row's score beside XGBoost's `inplace_predict`."""

import time
import timeit
from collections.abc import Callable
from functools import partial

import ledgerwood  # first, or pandas from PyPI would load the system's older libstdc++

# isort: split
import numpy as np
import pandas as pd

from bench.boosting import peers, settings
from bench.tables import Table, chosen
from bench.timing import ours, print_row

TREES = 200
ROUNDS = 5


def booster(threads: int) -> ledgerwood.BoostingClassifier:
    return ledgerwood.BoostingClassifier(**settings(TREES), n_jobs=threads)


def microseconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, timer=time.process_time, number=200, repeat=7)) / 200 * 1e6


def clocked(work: Callable[..., object], *arguments: object) -> tuple[float, float]:
    """Wall seconds and processor seconds."""
    wall, processor = time.perf_counter(), time.process_time()
    work(*arguments)
    return time.perf_counter() - wall, time.process_time() - processor


def overhead(table: Table, threads: int) -> None:
    """C++ starts from columns in place. Python starts from a matrix of rows, and is timed with its checks."""
    runs = []
    for _ in range(ROUNDS):  # in turns, so that both see the same machine
        native, _ = ours(table, "boost", settings(TREES), threads)
        for _ in range(3):
            model = booster(threads)
            fit, score = clocked(model.fit, table.train, table.target), clocked(model.predict_proba, table.test)
            runs.append([(native["fit"], native["fit_cpu"]), fit, (native["score"], native["score_cpu"]), score])
    for clock, best in zip(("wall", "processor"), np.min(runs, axis=0).T, strict=True):
        cells = [(f"{cpp:.4f}", f"{python:.4f}", f"{python / cpp - 1:+.0%}") for cpp, python in (best[:2], best[2:])]
        print_row(table.label(), threads, clock, *cells[0], f"{len(table.test):,}", *cells[1])


def one_row(table: Table) -> None:
    for kind, train in (("array", table.train), ("data frame", pd.DataFrame(table.train).add_prefix("x"))):
        model = booster(1).fit(train, table.target)
        xgboost = peers(TREES, 1)["XGBoost"].fit(train, table.target).get_booster()
        times = [microseconds(partial(score, train[:1])) for score in (model.predict_proba, xgboost.inplace_predict)]
        print_row(table.label(), kind, *(f"{each:.1f}" for each in times), f"{times[1] / times[0]:.1f}x")


def main(argv: list[str]) -> None:
    found, thread_counts = chosen(argv, ["small", "narrow", "medium"])
    tables = list(found)
    print("\nThrough Python and in C++: seconds\n")
    columns = ["Fit in C++", "In Python", "Added", "Rows scored", "In C++", "In Python", "Added"]
    print_row("Table", "Threads", "Clock", *columns, header=True)
    for table in tables:
        for threads in thread_counts:
            overhead(table, threads)
    print("\nOne row: microseconds of processor time\n")
    print_row("Table", "Row", "Ledgerwood", "XGBoost", "Lead", header=True)
    for table in tables:
        one_row(table)
