"""What Python adds to a fit and a batch score, and one row's score beside XGBoost's `inplace_predict`."""

import timeit
from collections.abc import Callable
from functools import partial

import ledgerwood  # first, or pandas from PyPI would load the system's older libstdc++

# isort: split
import pandas as pd

from bench.boosting import peers, settings
from bench.tables import Table, chosen
from bench.timing import ours, print_row, timed

TREES = 200
ROUNDS = 3


def booster(threads: int) -> ledgerwood.BoostingClassifier:
    return ledgerwood.BoostingClassifier(**settings(TREES), n_jobs=threads)


def microseconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=200, repeat=7)) / 200 * 1e6


def overhead(table: Table, threads: int) -> None:
    """C++ starts from columns in place. Python starts from a matrix of rows, and is timed with its checks."""
    runs = []
    for _ in range(ROUNDS):  # in turns, so that both see the same machine
        native, _ = ours(table, "boost", settings(TREES), threads)
        fit, model = timed(booster(threads).fit, table.train, table.target)
        runs.append((native["fit"], fit, native["score"], timed(model.predict_proba, table.test)[0]))
    best = [min(seconds) for seconds in zip(*runs, strict=True)]
    cells = [(f"{cpp:.4f}", f"{python:.4f}", f"{python / cpp - 1:+.0%}") for cpp, python in (best[:2], best[2:])]
    print_row(table.label(), threads, *cells[0], f"{len(table.test):,}", *cells[1])


def one_row(table: Table) -> None:
    for kind, train in (("array", table.train), ("data frame", pd.DataFrame(table.train).add_prefix("x"))):
        model = booster(1).fit(train, table.target)
        xgboost = peers(TREES, 1)["XGBoost"].fit(train, table.target).get_booster()
        times = [microseconds(partial(score, train[:1])) for score in (model.predict_proba, xgboost.inplace_predict)]
        print_row(table.label(), kind, *(f"{time:.1f}" for time in times), f"{times[1] / times[0]:.1f}x")


def main(argv: list[str]) -> None:
    found, thread_counts = chosen(argv, ["small", "narrow", "medium"])
    tables = list(found)
    print("\nThrough Python and in C++: seconds\n")
    columns = ["Fit in C++", "In Python", "Added", "Rows scored", "In C++", "In Python", "Added"]
    print_row("Table", "Threads", *columns, header=True)
    for table in tables:
        for threads in thread_counts:
            overhead(table, threads)
    print("\nOne row: microseconds\n")
    print_row("Table", "Row", "Ledgerwood", "XGBoost", "Lead", header=True)
    for table in tables:
        one_row(table)
