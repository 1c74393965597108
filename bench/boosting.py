"""Boosting beside XGBoost, LightGBM, CatBoost and YDF, at equal trees, depth, bins and threads, binning included."""

from statistics import geometric_mean
from typing import Any

import ydf
from catboost import CatBoostClassifier
from lightgbm import LGBMClassifier
from sklearn.metrics import roc_auc_score
from xgboost import XGBClassifier

from bench.tables import GENERATED, REAL, chosen
from bench.timing import ours, print_row, timed
from bench.yggdrasil import Yggdrasil

DEPTH = 6


def settings(trees: int) -> dict[str, Any]:
    """What Ledgerwood, XGBoost and LightGBM all take under the same names."""
    return {
        "n_estimators": trees,
        "max_depth": DEPTH,
        "learning_rate": 0.1,
        "reg_lambda": 1,
        "min_child_weight": 1,
        "subsample": 1,
        "colsample_bytree": 1,
    }


def peers(trees: int, threads: int) -> dict[str, Any]:
    return {
        "XGBoost": XGBClassifier(**settings(trees), tree_method="hist", max_bin=256, n_jobs=threads),
        "LightGBM": LGBMClassifier(**settings(trees), num_leaves=2**DEPTH, max_bin=255, n_jobs=threads, verbose=-1),
        "CatBoost": CatBoostClassifier(
            iterations=trees,
            depth=DEPTH,
            learning_rate=0.1,
            l2_leaf_reg=1,
            border_count=254,
            # Its defaults add sampling and further Newton steps that the others do not pay for.
            bootstrap_type="No",
            leaf_estimation_iterations=1,
            thread_count=threads,
            verbose=False,
            allow_writing_files=False,
        ),
        # YDF counts the root as a level.
        "YDF": Yggdrasil(
            ydf.GradientBoostedTreesLearner,
            num_trees=trees,
            max_depth=DEPTH + 1,
            shrinkage=0.1,
            l2_regularization=1.0,
            use_hessian_gain=True,
            validation_ratio=0.0,
            early_stopping="NONE",
            num_threads=threads,
        ),
    }


def main(argv: list[str]) -> None:
    tables, thread_counts = chosen(argv, [*REAL, *GENERATED])
    print("\nBoosting: seconds to fit (held-out AUC)\n")
    print_row("Table", "Trees", "Threads", "Ledgerwood", *peers(1, 1), "Lead over the fastest", header=True)
    leads, gaps = [], []
    for table in tables:
        trees = 200 if table.train.size < 10_000_000 else 100
        for threads in thread_counts:
            times, predictions = ours(table, "boost", settings(trees), threads)
            results = {"Ledgerwood": (times["fit"], roc_auc_score(table.test_target, predictions))}
            for name, peer in peers(trees, threads).items():
                seconds, _ = timed(peer.fit, table.train, table.target)
                results[name] = (seconds, roc_auc_score(table.test_target, peer.predict_proba(table.test)[:, 1]))
            leads.append(min(seconds for seconds, _ in list(results.values())[1:]) / times["fit"])
            gaps.append(results["Ledgerwood"][1] - results["XGBoost"][1])
            cells = [f"{seconds:.3f} ({auc:.4f})" for seconds, auc in results.values()]
            print_row(table.label(), trees, threads, *cells, f"{leads[-1]:.1f}x")
    print(f"\nLead: {geometric_mean(leads):.2f}x in the geometric mean, {min(leads):.2f}x at the least.")
    print(f"AUC less XGBoost's, which grows the same kind of tree: {min(gaps):+.4f} to {max(gaps):+.4f}.")
