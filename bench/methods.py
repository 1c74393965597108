"""The papers' learners and pipeline steps beside their peers, at equal settings and threads.

A learner's time is to fit and then to score the held-out rows; a step's is to fit and transform the training rows.
"""

import argparse
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import sklearnex.decomposition
import sklearnex.linear_model
import sklearnex.neighbors
import sklearnex.svm
from daal4py import daalinit
from imblearn.ensemble import RUSBoostClassifier
from imblearn.over_sampling import ADASYN, SMOTE, BorderlineSMOTE
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import IsolationForest, RandomForestClassifier, StackingClassifier
from sklearn.feature_selection import SelectKBest, f_classif, mutual_info_classif
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import QuantileTransformer, StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits
from xgboost import XGBClassifier

from bench.boosting import peers, settings
from bench.tables import Table, chosen
from bench.timing import ours, print_race, print_row, timed

MOST_TEST_ROWS = 5_000
GRID: dict[str, list[Any]] = {"n_estimators": [100, 300, 1000], "max_depth": [1, 3, 6], "learning_rate": [0.01, 0.1]}


@dataclass
class Race:
    name: str
    learner: str
    settings: dict[str, Any]
    peers: dict[str, Any]


def learners(threads: int) -> Iterator[Race]:
    logits = {
        f"scikit-learn {name}": LogisticRegression(solver=name, max_iter=1000) for name in ("lbfgs", "newton-cholesky")
    }
    yield Race(
        "logit", "logit", {"alpha": 1}, logits | {"oneDAL": sklearnex.linear_model.LogisticRegression(max_iter=1000)}
    )
    yield Race("lda", "lda", {}, {"scikit-learn": LinearDiscriminantAnalysis(solver="lsqr")})
    yield Race("naive_bayes", "naive_bayes", {"--scale": "none"}, {"scikit-learn": GaussianNB()})
    yield Race("cart", "cart", {}, {"scikit-learn": DecisionTreeClassifier(min_samples_leaf=0.01)})
    nearest = {
        "scikit-learn": KNeighborsClassifier(25, n_jobs=threads),
        "oneDAL": sklearnex.neighbors.KNeighborsClassifier(25),
    }
    yield Race("knn", "knn", {"n_neighbors": 25, "--scale": "none"}, nearest)
    yield Race("svm", "svm", {"--scale": "none"}, {"scikit-learn": SVC(), "oneDAL": sklearnex.svm.SVC()})
    network = {"max_iter": 20, "batch_size": 200, "alpha": 0.01}
    yield Race(
        "network",
        "network",
        {**network, "hidden_units": 100, "n_iter_no_change": 0, "--scale": "none"},
        {"scikit-learn": MLPClassifier(**network, n_iter_no_change=20, random_state=0)},
    )
    tree = DecisionTreeClassifier(max_depth=4, min_samples_leaf=5)
    yield Race(
        "rusboost",
        "rusboost",
        {},
        {"imbalanced-learn": RUSBoostClassifier(tree, n_estimators=300, learning_rate=0.1, random_state=0)},
    )
    yield Race("isolation", "isolation", {}, {"scikit-learn": IsolationForest(n_estimators=300, random_state=0)})
    catboost = peers(200, threads)["CatBoost"]
    yield Race("symmetric_boost", "symmetric_boost", {**settings(200), "min_child_weight": 0}, {"CatBoost": catboost})
    for method in ("exact", "approx"):
        peer = XGBClassifier(**settings(50), tree_method=method, n_jobs=threads)
        yield Race(method, "boost", {**settings(50), "tree_method": method}, {"XGBoost": peer})


def composites(threads: int) -> Iterator[Race]:
    members = [
        ("logit", LogisticRegression(solver="newton-cholesky")),
        ("boost", XGBClassifier(**settings(100), n_jobs=threads)),
        ("forest", RandomForestClassifier(50, criterion="entropy", n_jobs=threads, random_state=0)),
    ]
    final = RandomForestClassifier(50, criterion="entropy", min_samples_leaf=50, n_jobs=threads, random_state=0)
    parts = {f"boost.{key}": value for key, value in settings(100).items()}
    yield Race(
        "stack",
        "stack",
        {**parts, "logit.alpha": 1, "forest.n_estimators": 50, "final.n_estimators": 50},
        {"scikit-learn": StackingClassifier(members, final)},
    )
    grid = {f"--search={key}": ",".join(map(str, values)) for key, values in GRID.items()}
    search = GridSearchCV(XGBClassifier(**settings(1), n_jobs=threads), GRID, scoring="roc_auc")
    yield Race("search", "boost", {**settings(1), **grid}, {"scikit-learn over XGBoost": search})


def steps() -> Iterator[Race]:
    for name, sampler in {"smote": SMOTE, "borderline_smote": BorderlineSMOTE, "adasyn": ADASYN}.items():
        yield Race(name, "none", {"--resample": name}, {"imbalanced-learn": sampler(random_state=0)})
    for name, test in {"mutual_information": mutual_info_classif, "f_test": f_classif}.items():
        yield Race(name, "none", {"--select": 10, "--select_by": name}, {"scikit-learn": SelectKBest(test)})
    yield Race(
        "pca",
        "none",
        {"--pca": 10, "--scale": "none"},
        {"scikit-learn": PCA(10), "oneDAL": sklearnex.decomposition.PCA(10)},
    )
    yield Race("standard", "none", {"--scale": "standard"}, {"scikit-learn": StandardScaler()})
    ranks = QuantileTransformer(n_quantiles=255, output_distribution="normal")
    yield Race("rank", "none", {"--scale": "rank"}, {"scikit-learn": ranks})
    yield Race("median", "none", {"--impute": "median"}, {"scikit-learn": SimpleImputer(strategy="median")})
    yield Race("impute_knn", "none", {"--impute": "knn"}, {"scikit-learn": KNNImputer(weights="distance")})


def prepared(table: Table) -> Table:
    """Complete normal scores, which every peer accepts and no method is at a loss with."""
    scaler = make_pipeline(SimpleImputer(), QuantileTransformer(output_distribution="normal", random_state=0))
    train = np.ascontiguousarray(scaler.fit_transform(table.train), np.float32)
    test = np.ascontiguousarray(scaler.transform(table.test[:MOST_TEST_ROWS]), np.float32)
    return replace(table, train=train, test=test, test_target=table.test_target[:MOST_TEST_ROWS])


def run_peer(peer: Any, table: Table) -> Any:
    """Held-out scores that rise with the risk, or None for a step."""
    if hasattr(peer, "fit_resample"):
        peer.fit_resample(table.train, table.target)
    elif isinstance(peer, IsolationForest):
        return -peer.fit(table.train).score_samples(table.test)
    elif isinstance(peer, SVC | sklearnex.svm.SVC):
        return peer.fit(table.train, table.target).decision_function(table.test)
    elif hasattr(peer, "predict_proba"):
        return peer.fit(table.train, table.target).predict_proba(table.test)[:, 1]
    else:
        peer.fit_transform(table.train, table.target)
    return None


def run(race: Race, table: Table, threads: int) -> None:
    if race.name == "impute_knn":
        gaps = np.random.default_rng(0).random(table.train.shape) < 0.01
        table = replace(table, train=np.where(gaps, np.nan, table.train))
    own, predictions = ours(table, race.learner, race.settings, threads)
    times, scores = {}, {"": predictions}
    daalinit(threads)
    with threadpool_limits(threads):
        for name, peer in race.peers.items():
            times[name], scores[name] = timed(run_peer, peer, table)
    aucs = {name: roc_auc_score(table.test_target, each) for name, each in scores.items() if race.learner != "none"}
    print_race([table.label(), race.name, threads], own["fit"] + own["score"], times, aucs)


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--methods", nargs="+", help="only these rows")
    arguments, rest = parser.parse_known_args(argv)
    tables, thread_counts = chosen(rest, ["taiwan", "small"])
    warnings.simplefilter("ignore")  # peers warn of constant columns and of the fixed number of passes
    print("\nMethods: seconds (held-out AUC)\n")
    print_row("Table", "Method", "Threads", "Ledgerwood", "Peers, fastest first", "Lead", header=True)
    for table in map(prepared, tables):
        for threads in thread_counts:
            for race in [*learners(threads), *steps(), *composites(threads)]:
                if arguments.methods is None or race.name in arguments.methods:
                    run(race, table, threads)
