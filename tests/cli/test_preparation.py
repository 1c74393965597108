"""Clipping, scaling and imputing from neighbours against scikit-learn, for a numeric target."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import SelectKBest, f_regression
from sklearn.impute import KNNImputer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler


def skewed(rows, seed, missing=0.0):
    random = np.random.default_rng(seed)
    x = random.standard_normal((rows, 9)) + random.standard_normal((rows, 1))
    y = x[:, 0] - 0.5 * x[:, 1] + x[:, 2] + 0.3 * random.standard_normal(rows)
    x[:, 1::2] = 100 * np.exp(x[:, 1::2])
    x[random.random(x.shape) < missing] = np.nan
    return pd.DataFrame(x.astype(np.float32).astype(np.float64)).add_prefix("x"), y


def clipped(table, training, share):
    return table.clip(training.quantile(share), training.quantile(1 - share), axis=1)


def forecasts(ledgerwood, x, y, new, *options):
    model = ledgerwood("train", x.assign(y=y), "--target", "y", *options).model
    return ledgerwood("score", model, new).csv().prediction


def test_gaps_are_filled_as_by_knn_imputer(ledgerwood):
    (x, y), (new, _) = skewed(900, 0, 0.15), skewed(300, 1, 0.15)
    scaler = StandardScaler().fit(clipped(x, x, 0.01))
    imputer = KNNImputer(n_neighbors=7, weights="distance").fit(scaler.transform(clipped(x, x, 0.01)))

    def filled(table):
        lent = scaler.inverse_transform(imputer.transform(scaler.transform(clipped(table, x, 0.01))))
        return table.where(table.notna(), lent)

    options = "--learner", "linear", {"alpha": 0}, "--impute", "knn", "--impute-neighbours", 7
    expected = LinearRegression().fit(filled(x), y).predict(filled(new))
    np.testing.assert_allclose(forecasts(ledgerwood, x, y, new, *options), expected, atol=1e-4)


def test_clipping_scaling_and_selection_are_scikit_learns(ledgerwood):
    (x, y), (new, _) = skewed(600, 0), skewed(200, 1)
    peer = make_pipeline(MinMaxScaler(), SelectKBest(f_regression, k=4), KNeighborsRegressor(3))
    expected = peer.fit(clipped(x, x, 0.02), y).predict(clipped(new, x, 0.02))
    steps = "--clip-inputs", 0.02, "--scale", "minmax", "--select", 4, "--select-by", "f_test"
    ours = forecasts(ledgerwood, x, y, new, "--learner", "knn", {"n_neighbors": 3}, *steps)
    np.testing.assert_allclose(ours, expected, atol=1e-5)


@pytest.mark.parametrize("learner", ["boost", "tree", "forest", "network"])
def test_the_papers_learners_predict_a_number_after_its_steps(ledgerwood, learner):
    (x, y), (new, actual) = skewed(1500, 0, 0.03), skewed(300, 1, 0.03)
    steps = "--clip-inputs", 0.01, "--impute", "knn", "--scale", "minmax", "--select", 6, "--select-by", "f_test"
    assert r2_score(actual, forecasts(ledgerwood, x, y, new, "--learner", learner, *steps)) > 0.7
