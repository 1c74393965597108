"""Invented banks, and frontier models written straight from their textbook forms for SciPy's solver."""

import numpy as np
import pandas as pd
from scipy.optimize import linprog

PLAIN = ["--inputs", "capital,staff", "--outputs", "income"]
FULL = [*PLAIN, "--carry", "deposits", "--bad", "npl"]
FACTORS = ["suec", "putc", "sec", "dpc", "tpc"]


def banks(count=25, years=1, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        [(f"B{bank:03}", 2015 + year) for bank in range(count) for year in range(years)], columns=["bank", "year"]
    )
    size = np.repeat(random.lognormal(5, 1, count), years)
    for name in ("capital", "staff", "income", "fees", "deposits", "npl"):
        frame[name] = size * np.repeat(random.lognormal(0, 0.3, count), years) * random.lognormal(0, 0.15, len(frame))
    return frame


def optimum(cost, upper, limits, weights, rts, equal=(), sums=(), total=None, free=0):
    """The first `weights` variables are the peers'. Their sum is held to 1, or to the variable at `total`."""
    row = np.zeros(len(cost))
    row[:weights] = 1
    one = 1
    if total is not None:
        row[total], one = -1, 0
    upper, limits, equal, sums = list(upper), list(limits), list(equal), list(sums)
    if rts == "vrs":
        equal, sums = [*equal, row], [*sums, one]
    elif rts != "crs":
        sign = 1 if rts == "nirs" else -1
        upper, limits = [*upper, sign * row], [*limits, sign * one]
    bounds = [(0, None)] * (len(cost) - free) + [(None, None)] * free
    found = linprog(cost, upper or None, limits or None, equal or None, sums or None, bounds)
    return found.fun if found.status == 0 else np.nan


def radial(x, y, xs, ys, rts, orientation):
    n = len(xs)
    if orientation == "input":
        rows = np.block([[xs.T, -x[:, None]], [-ys.T, 0 * y[:, None]]])
        return optimum(np.r_[np.zeros(n), 1], rows, np.r_[0 * x, -y], n, rts)
    rows = np.block([[xs.T, 0 * x[:, None]], [-ys.T, y[:, None]]])
    return -1 / optimum(np.r_[np.zeros(n), -1], rows, np.r_[x, 0 * y], n, rts)


def sbm(unit, peers, inputs, outputs, rts):
    """Non-oriented, by Charnes and Cooper's change of variables. Columns are inputs, outputs and bad outputs."""
    n, width = peers.shape
    is_input = np.arange(width) < inputs
    signs = np.where(is_input | (np.arange(width) >= inputs + outputs), 1, -1)
    cost = np.r_[np.zeros(n), np.where(is_input, -1 / inputs / unit, 0), 1]
    scale = np.r_[np.zeros(n), np.where(is_input, 0, 1 / (width - inputs) / unit), 1]
    rows = np.c_[peers.T, np.diag(signs), -unit]
    return optimum(cost, [], [], n, rts, [*rows, scale], np.r_[0 * unit, 1], total=-1)


def weak_distance(x, y, b, xs, ys, bs, rts):
    """Kuosmanen's technology: a second weight for each peer uses its inputs and produces nothing."""
    upper = np.block([[xs.T, xs.T, x[:, None]], [-ys.T, 0 * ys.T, y[:, None]]])
    cost = np.r_[np.zeros(2 * len(xs)), -1]
    return -optimum(cost, upper, np.r_[x, -y], 2 * len(xs), rts, np.c_[bs.T, 0 * bs.T, b], b, free=1)
