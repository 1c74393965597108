"""Learners and pipeline steps against scikit-learn, imbalanced-learn and XGBoost."""

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from imblearn.ensemble import RUSBoostClassifier
from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, BorderlineSMOTE, RandomOverSampler
from imblearn.under_sampling import RandomUnderSampler
from scipy.special import logit
from scipy.stats import norm, spearmanr
from sklearn.compose import TransformedTargetRegressor
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import IsolationForest, StackingRegressor
from sklearn.feature_selection import SelectKBest, f_classif, f_regression, mutual_info_classif
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import log_loss, mean_squared_error, mutual_info_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

pytestmark = pytest.mark.filterwarnings("ignore:Setting penalty=None")  # scikit-learn 1.8, of its own C=inf

ROWS = 600
STANDARD = ("--scale", "standard")


def sample(task, rows=ROWS, columns=8, seed=0):
    """Correlated inputs in different units, with values that single precision holds exactly."""
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, columns)) + 0.5 * random.standard_normal((rows, 1))
    signal = 1.5 * x[:, 0] - x[:, 1] + x[:, 2] * x[:, 0] + 0.5 * x[:, 3] + 0.7 * random.standard_normal(rows)
    y = {"number": signal, "event": (signal > 2) * 1, "classes": np.digitize(signal, [-1, 1.5])}[task]
    x = (x * np.arange(1, columns + 1) + 3).astype(np.float32).astype(np.float64)
    return pd.DataFrame(x).add_prefix("x"), y


def predicted(peer, x):
    if not hasattr(peer, "predict_proba"):
        return peer.predict(x)
    shares = peer.predict_proba(x)
    return shares[:, 1] if shares.shape[1] == 2 else shares


@pytest.fixture
def ours(ledgerwood):
    """Fits with `train`, and returns what `score` predicts for new rows."""

    def run(task, x, y, new, *options):
        model = ledgerwood(
            "train", x.assign(y=y), "--target", "y", "--task", task, "--calibration", "none", *options
        ).model
        scores = ledgerwood("score", model, new).csv()
        return scores.filter(like="probability_").to_numpy() if task == "classes" else scores.prediction.to_numpy()

    return run


@pytest.fixture
def described(ledgerwood):
    """What summary.json says of the model fitted to all rows."""
    return lambda x, y, *options: ledgerwood(
        "distress", x.assign(y=y), "--target", "y", "--folds", 2, *options
    ).summary["model"]


def standardised(*steps):
    return make_pipeline(StandardScaler(), *steps)


def exact_logit(**settings):
    return LogisticRegression(
        **{"C": np.inf, "solver": "newton-cholesky", "tol": 1e-10, "max_iter": 10_000, **settings}
    )


def lasso_logit(strength):
    return exact_logit(C=1 / strength, l1_ratio=1, solver="saga")


SAME_PREDICTIONS = {
    "least squares": ("number", ["linear", {"alpha": 0}], LinearRegression(), 1e-5),
    "ridge": ("number", ["linear", {"alpha": 50}], standardised(Ridge(50)), 1e-5),
    "elastic net": (
        "number",
        ["linear", {"alpha": 60, "l1_alpha": 60}],
        standardised(ElasticNet(alpha=120 / ROWS, tol=1e-12)),
        1e-4,
    ),
    "logit": ("event", ["logit", {"alpha": 0}], exact_logit(), 1e-5),
    "ridge logit": ("event", ["logit", {"alpha": 10}], standardised(exact_logit(C=0.1)), 1e-5),
    "lasso logit": ("event", ["logit", {"alpha": 0, "l1_alpha": 10}], standardised(lasso_logit(10)), 1e-4),
    "multinomial": ("classes", ["logit", {"alpha": 2}], standardised(exact_logit(C=0.5)), 1e-4),
    "lasso multinomial": ("classes", ["logit", {"alpha": 0, "l1_alpha": 10}], standardised(lasso_logit(10)), 1e-3),
    "lda": ("event", ["lda"], LinearDiscriminantAnalysis(solver="lsqr"), 1e-5),
    "lda of three": ("classes", ["lda"], LinearDiscriminantAnalysis(solver="lsqr"), 1e-5),
    "bayes": ("event", ["naive_bayes", *STANDARD], standardised(GaussianNB(var_smoothing=1e-3)), 1e-5),
    "bayes of three": ("classes", ["naive_bayes", *STANDARD], standardised(GaussianNB(var_smoothing=1e-3)), 1e-5),
    "knn": ("event", ["knn", {"n_neighbors": 7}, *STANDARD], standardised(KNeighborsClassifier(7)), 1e-12),
    "knn of three": (
        "classes",
        ["knn", {"n_neighbors": 7, "weights": "distance"}, "--scale", "none"],
        KNeighborsClassifier(7, weights="distance"),
        1e-5,
    ),
    "min-max": (
        "number",
        ["knn", {"n_neighbors": 5}, "--scale", "minmax"],
        make_pipeline(MinMaxScaler(), KNeighborsRegressor(5)),
        1e-9,
    ),
    "pca and a k-d tree": (
        "number",
        ["knn", {"n_neighbors": 5}, *STANDARD, "--pca", 3],
        standardised(PCA(3), KNeighborsRegressor(5)),
        1e-9,
    ),
    "pca by share": (
        "number",
        ["linear", {"alpha": 0}, "--scale", "none", "--pca", 0.9],
        make_pipeline(PCA(0.9), LinearRegression()),
        1e-4,
    ),
    "f test of classes": (
        "event",
        ["logit", {"alpha": 0}, "--select", 3, "--select-by", "f_test"],
        make_pipeline(SelectKBest(f_classif, k=3), exact_logit()),
        1e-5,
    ),
    "f test of numbers": (
        "number",
        ["linear", {"alpha": 0}, "--select", 4, "--select-by", "f_test"],
        make_pipeline(SelectKBest(f_regression, k=4), LinearRegression()),
        1e-5,
    ),
    "svr": (
        "number",
        ["svm", {"tol": 1e-6}, *STANDARD],
        TransformedTargetRegressor(standardised(SVR(tol=1e-6)), transformer=StandardScaler()),
        1e-3,
    ),
    "regression tree": ("number", ["cart", {"min_support": 0.02}], DecisionTreeRegressor(min_samples_leaf=12), 1e-9),
    "pruned tree": (
        "number",
        ["cart", {"min_support": 0.02, "ccp_alpha": 0.05}],
        DecisionTreeRegressor(min_samples_leaf=12, ccp_alpha=0.05),
        1e-9,
    ),
    "gini tree": (
        "event",
        ["cart", {"min_support": 0.03, "max_depth": 2}],
        DecisionTreeClassifier(min_samples_leaf=18, max_depth=2),
        1e-9,
    ),
    "entropy tree": (
        "classes",
        ["cart", {"min_support": 0.05, "criterion": "entropy", "max_depth": 3}],
        DecisionTreeClassifier(criterion="entropy", min_samples_leaf=30, max_depth=3),
        1e-9,
    ),
}


@pytest.mark.parametrize("name", SAME_PREDICTIONS)
def test_predictions_equal_scikit_learns(ours, name):
    task, options, peer, tolerance = SAME_PREDICTIONS[name]
    (x, y), (new, _) = sample(task), sample(task, 200, seed=1)
    np.testing.assert_allclose(
        ours(task, x, y, new, "--learner", *options), predicted(peer.fit(x, y), new), atol=tolerance
    )


@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_svm_margins_equal_scikit_learns(ours, kernel):
    (x, y), (new, _) = sample("event", 1500), sample("event", 200, seed=1)
    margins = logit(ours("event", x, y, new, "--learner", "svm", {"kernel": kernel, "c": 0.5, "tol": 1e-6}, *STANDARD))
    np.testing.assert_allclose(
        margins, standardised(SVC(kernel=kernel, C=0.5, tol=1e-6)).fit(x, y).decision_function(new), atol=1e-3
    )


def test_an_svm_with_too_many_support_vectors_to_tabulate_is_the_same(ours):
    (x, y), (new, _) = sample("number", 3500, columns=4), sample("number", 200, columns=4, seed=1)
    peer = TransformedTargetRegressor(standardised(SVR(epsilon=0.01)), transformer=StandardScaler()).fit(x, y)
    assert len(peer.regressor_[-1].support_) > 2500
    np.testing.assert_allclose(
        ours("number", x, y, new, "--learner", "svm", {"epsilon": 0.01}, *STANDARD), peer.predict(new), atol=0.01
    )


def with_gaps(x, seed):
    return x.mask(np.random.default_rng(seed).random(x.shape) < 0.15)


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        (["linear", {"alpha": 0}, "--impute", "mean"], make_pipeline(SimpleImputer(), LinearRegression())),
        (
            ["linear", {"alpha": 0}, "--impute", "median"],
            make_pipeline(SimpleImputer(strategy="median"), LinearRegression()),
        ),
        (["linear", {"alpha": 0}], make_pipeline(SimpleImputer(add_indicator=True), LinearRegression())),
        (["cart", {"min_support": 0.04, "max_depth": 3}], DecisionTreeRegressor(min_samples_leaf=24, max_depth=3)),
    ],
)
def test_gaps_are_treated_as_in_scikit_learn(ours, options, peer):
    (x, y), (new, _) = sample("number"), sample("number", 200, seed=1)
    x, new = with_gaps(x, 2), with_gaps(new, 3)
    np.testing.assert_allclose(ours("number", x, y, new, "--learner", *options), peer.fit(x, y).predict(new), atol=1e-5)


@pytest.mark.parametrize(
    ("options", "peer"),
    [
        (["linear", {"alpha": 0}], LinearRegression()),
        (["cart", {"min_support": 0.05}], DecisionTreeRegressor(min_weight_fraction_leaf=0.05)),
    ],
)
def test_row_weights_are_treated_as_in_scikit_learn(ours, options, peer):
    (x, y), (new, _) = sample("number"), sample("number", 200, seed=1)
    weights = np.random.default_rng(2).uniform(0.2, 3, ROWS)
    found = ours("number", x.assign(w=weights), y, new, "--weight", "w", "--learner", *options)
    np.testing.assert_allclose(found, peer.fit(x, y, sample_weight=weights).predict(new), atol=1e-5)


def test_logit_standard_errors_are_walds(described):
    x, y = sample("event")
    table = pd.DataFrame(described(x, y, "--learner", "logit", {"alpha": 0})["coefficients"])
    peer = exact_logit().fit(x, y)
    design, p = np.c_[np.ones(ROWS), x], predicted(peer, x)
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ (design * (p * (1 - p))[:, None]))))
    coefficients = np.r_[peer.intercept_, peer.coef_[0]]
    np.testing.assert_allclose(table.coefficient, coefficients, atol=1e-5)
    np.testing.assert_allclose(table.standard_error, errors, rtol=1e-4)
    np.testing.assert_allclose(table.p_value, 2 * norm.sf(abs(coefficients / errors)), rtol=1e-2)


BOOSTING = {
    "n_estimators": 20,
    "max_depth": 3,
    "learning_rate": 0.3,
    "subsample": 1,
    "colsample_bytree": 1,
    "min_child_weight": 3,
}


@pytest.mark.parametrize("task", ["number", "event"])
@pytest.mark.parametrize("gaps", [False, True])
def test_exact_greedy_boosting_equals_xgboosts(ours, task, gaps):
    x, y = sample(task)
    x = with_gaps(x, 2) if gaps else x
    peer = (XGBRegressor if task == "number" else XGBClassifier)(
        **BOOSTING, tree_method="exact", base_score=y.mean(), n_jobs=1
    )
    found = ours(task, x, y, x, "--learner", "boost", {**BOOSTING, "tree_method": "exact"})
    np.testing.assert_allclose(found, predicted(peer.fit(x, y), x), atol=1e-4)


def error(task, actual, predictions):
    return (mean_squared_error if task == "number" else log_loss)(actual, predictions)


NETWORK = {"max_iter": 40, "batch_size": 64, "alpha": 0.01}
AS_ACCURATE = {
    "global quantiles": (
        "event",
        ["boost", {**BOOSTING, "tree_method": "approx", "max_bins": 17}],
        XGBClassifier(**BOOSTING, tree_method="approx", max_bin=16, n_jobs=1),
    ),
    "local quantiles": (
        "event",
        ["boost", {**BOOSTING, "tree_method": "approx_local", "max_bins": 17}],
        XGBClassifier(**BOOSTING, tree_method="approx", max_bin=16, n_jobs=1),
    ),
    **{
        f"network, {task}, {activation}": (
            task,
            [
                "network",
                {
                    **NETWORK,
                    "hidden_units": 24,
                    "hidden_layers": layers,
                    "activation": activation,
                    "learning_rate": 0.003,
                    "n_iter_no_change": 0,
                },
                *STANDARD,
            ],
            standardised(
                kind(
                    hidden_layer_sizes=[24] * layers,
                    activation=activation,
                    learning_rate_init=0.003,
                    random_state=0,
                    **NETWORK,
                )
            ),
        )
        for task, kind, activation, layers in [
            ("event", MLPClassifier, "relu", 1),
            ("classes", MLPClassifier, "tanh", 1),
            ("number", MLPRegressor, "relu", 2),
            ("event", MLPClassifier, "logistic", 1),
        ]
    },
    "stack": (
        "number",
        ["stack", {"members": "linear,cart", "final": "linear", "cart.min_support": 0.02}],
        StackingRegressor([("linear", LinearRegression()), ("cart", DecisionTreeRegressor(min_samples_leaf=0.02))]),
    ),
}


@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
@pytest.mark.parametrize("name", AS_ACCURATE)
def test_methods_with_draws_of_their_own_are_as_accurate_as_their_peers(ours, name):
    task, options, peer = AS_ACCURATE[name]
    (x, y), (new, actual) = sample(task, 2000), sample(task, 4000, seed=1)
    assert error(task, actual, ours(task, x, y, new, "--learner", *options)) < 1.08 * error(
        task, actual, predicted(peer.fit(x, y), new)
    )


def test_rusboost_ranks_as_well_as_imbalanced_learns(ours):
    (x, y), (new, actual) = sample("event", 1500), sample("event", 4000, seed=1)
    peer = RUSBoostClassifier(
        DecisionTreeClassifier(max_depth=4, min_samples_leaf=5), n_estimators=50, learning_rate=0.1, random_state=0
    )
    found = ours("event", x, y, new, "--learner", "rusboost", {"n_estimators": 50})
    assert roc_auc_score(actual, found) > roc_auc_score(actual, predicted(peer.fit(x, y), new)) - 0.005


SAMPLERS = {
    "smote": SMOTE,
    "borderline_smote": BorderlineSMOTE,
    "adasyn": ADASYN,
    "oversample": RandomOverSampler,
    "undersample": RandomUnderSampler,
}


def slopes(description):
    return np.array([row["coefficient"] for row in description["coefficients"][1:]])


@pytest.mark.parametrize("method", SAMPLERS)
def test_a_logit_on_resampled_rows_is_within_the_spread_of_imbalanced_learns(described, method):
    x, y = sample("event", 3000, columns=4)
    found = slopes(described(x, y, "--learner", "logit", {"alpha": 0}, *STANDARD, "--resample", method))
    scaled = StandardScaler().fit_transform(x)
    draws = np.array(
        [exact_logit().fit(*SAMPLERS[method](random_state=seed).fit_resample(scaled, y)).coef_[0] for seed in range(12)]
    )
    # ADASYN's rounding of each row's count makes the peer's classes a little unequal.
    assert (abs(found - draws.mean(0)) < 4 * draws.std(0) + 0.01).all()


def test_smote_with_a_category_is_within_the_spread_of_imbalanced_learns(described):
    x, y = sample("event", 3000, columns=4)
    x = (x - x.mean()) / x.std(ddof=0)
    x.insert(0, "sector", np.where(np.random.default_rng(3).random(3000) < 0.25 + 0.15 * y, "Tech", "Bank"))
    found = slopes(described(x, y, "--learner", "logit", {"alpha": 0}, "--resample", "smote"))
    draws = []
    for seed in range(8):
        rows, labels = SMOTENC(["sector"], random_state=seed).fit_resample(x, y)
        draws.append(exact_logit().fit(rows.assign(sector=rows.sector == "Tech"), labels).coef_[0])
    assert (abs(found - np.mean(draws, 0)) < 4 * np.std(draws, 0) + 0.01).all()


def test_class_weights_are_scikit_learns_balanced_ones(described):
    x, y = sample("event")
    found = slopes(described(x, y, "--learner", "logit", {"alpha": 10}, *STANDARD, "--resample", "class_weights"))
    # Each standardises on its own weights, so the penalty is compared on inputs that the peer scales alike.
    scaled = StandardScaler().fit_transform(x)
    spread = StandardScaler().fit(scaled, sample_weight=1 / np.bincount(y)[y]).scale_
    np.testing.assert_allclose(
        found, exact_logit(C=0.1, class_weight="balanced").fit(scaled / spread, y).coef_[0] / spread, atol=1e-5
    )


def test_selection_scores_equal_scikit_learns(described):
    x, y = sample("event", 1100)

    def selected(test):
        description = described(x, y, "--learner", "logit", "--select", 8, "--select-by", test)
        return pd.DataFrame(description["selected_inputs"]).set_index("input").loc[x.columns]

    np.testing.assert_allclose(selected("f_test")[["f_ratio", "p_value"]].T, f_classif(x, y), rtol=1e-8)
    information = selected("mutual_information").mutual_information
    binned = np.array([mutual_info_score(pd.qcut(x[name], 10, labels=False), y) for name in x])
    np.testing.assert_allclose(information, np.maximum(0, binned - 9 / (2 * 1100)), atol=1e-9)
    np.testing.assert_allclose(information, mutual_info_classif(x, y, n_neighbors=20, random_state=0), atol=0.02)


def test_the_correlation_filter_keeps_the_more_informative_twin(described):
    x, y = sample("event")
    x.insert(0, "twin", -x.x0 + 0.4 * np.random.default_rng(5).standard_normal(ROWS))
    description = described(x, y, "--learner", "logit", "--max-correlation", 0.9)
    assert description["correlated_inputs"] == [
        {"input": "twin", "kept_instead": "x0", "correlation": pytest.approx(x.twin.corr(x.x0), abs=1e-5)}
    ]
    assert "twin" not in [row["term"] for row in description["coefficients"]]


def test_grid_search_scores_candidates_as_scikit_learn_does(described):
    x, y = sample("event", 3000)
    fixed = {"learning_rate": 0.1, "subsample": 1, "colsample_bytree": 1}
    grid = ["--search", "max_depth=1,3", "--search", "n_estimators=5,60", "--search-metric", "log_loss"]
    description = described(x, y, "--learner", "boost", fixed, *grid)
    peer = GridSearchCV(
        XGBClassifier(**fixed, n_jobs=1), {"max_depth": [1, 3], "n_estimators": [5, 60]}, scoring="neg_log_loss"
    ).fit(x, y)
    np.testing.assert_allclose(
        [row["log_loss"] for row in description["search"]], sorted(-peer.cv_results_["mean_test_score"]), rtol=0.05
    )
    assert description["rounds"] == peer.best_params_["n_estimators"]


def test_the_isolation_forest_ranks_as_scikit_learns_does(ledgerwood):
    x, _ = sample("number", 1000)
    found = ledgerwood("fraud", x).csv().sort_values("row").prediction
    assert spearmanr(found, -IsolationForest(n_estimators=300, random_state=0).fit(x).score_samples(x)).statistic > 0.95


def test_only_real_rows_are_scored_after_smote(ledgerwood):
    x, y = sample("event")
    scores = ledgerwood("distress", x.assign(y=y), "--target", "y", "--learner", "logit", "--resample", "smote").csv()
    assert sorted(scores.row) == list(range(1, ROWS + 1))
    assert scores.prediction.mean() == pytest.approx(y.mean(), abs=0.01)


def test_a_single_tree_prints_its_rules_and_is_drawn(ledgerwood):
    x, y = sample("event")
    run = ledgerwood("distress", x.rename(columns={"x0": "R&D <net>"}).assign(y=y), "--target", "y", "--learner", "c45")
    page = (run.out / "report.html").read_text()
    assert "If R&D <net> > " in run.stdout
    assert "R&amp;D &lt;net&gt; &gt; " in page
    assert "R&D <net>" not in page
    assert "The tree" in page


@pytest.mark.parametrize("name", ["bankruptcy_smote", "statement_fraud"])
def test_the_recipes_for_risk_fit_a_useful_model(ledgerwood, name):
    recipe = ROOT / "examples" / f"{name}.toml"
    x, y = sample("event", 300, columns=12)
    run = ledgerwood("distress", x.assign(y=y), "--target", "y", "--config", recipe).csv().dropna(subset="prediction")
    assert roc_auc_score(run.actual, run.prediction) > 0.75
