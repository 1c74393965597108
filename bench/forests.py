"""Forests beside scikit-learn's, oneDAL's and YDF's, with equal trees, inputs per split and threads.

The criterion is Gini, the only one that oneDAL has. YDF has only entropy.
"""

from typing import Any

import sklearn.ensemble
import sklearnex.ensemble
import ydf
from sklearn.metrics import roc_auc_score

from bench.tables import REAL, chosen
from bench.timing import ours, print_race, print_row, timed
from bench.yggdrasil import Yggdrasil


def peers(learner: str, trees: int, threads: int) -> dict[str, Any]:
    kind = "RandomForestClassifier" if learner == "forest" else "ExtraTreesClassifier"
    found = {
        name: getattr(library, kind)(trees, n_jobs=threads, random_state=0)
        for name, library in {"scikit-learn": sklearn.ensemble, "oneDAL": sklearnex.ensemble}.items()
    }
    if learner == "forest":
        whole = {"max_depth": -1, "min_examples": 1, "compute_oob_performances": False, "winner_take_all": False}
        found["YDF"] = Yggdrasil(ydf.RandomForestLearner, num_trees=trees, num_threads=threads, **whole)
    return found


def main(argv: list[str]) -> None:
    tables, thread_counts = chosen(argv, [*REAL, "small", "medium"])
    print("\nForests: seconds to fit (held-out AUC)\n")
    print_row("Table", "Learner", "Trees", "Threads", "Ledgerwood", "Peers, fastest first", "Lead", header=True)
    for table in tables:
        trees = 200 if len(table.train) < 10_000 else 30
        for learner in ("forest", "extra_trees"):
            for threads in thread_counts:
                own, predictions = ours(table, learner, {"n_estimators": trees, "criterion": "gini"}, threads)
                times, aucs = {}, {"": roc_auc_score(table.test_target, predictions)}
                for name, peer in peers(learner, trees, threads).items():
                    times[name], _ = timed(peer.fit, table.train, table.target)
                    aucs[name] = roc_auc_score(table.test_target, peer.predict_proba(table.test)[:, 1])
                print_race([table.label(), learner, trees, threads], own["fit"], times, aucs)
