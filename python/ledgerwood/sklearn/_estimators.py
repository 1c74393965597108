"""The learners as scikit-learn estimators. A parameter of None takes the learner's own default."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from ledgerwood import _core
from ledgerwood._convert import FilePath, Scalar, options_text
from ledgerwood._result import Result
from ledgerwood.sklearn._base import OnMatrices, Seed, seed_of, threads_of


class _Estimator(OnMatrices):
    _learner: ClassVar[str]
    n_jobs: int | None
    random_state: Seed

    def fit(self, X: Any, y: ArrayLike, weight: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Fits the model. It releases the GIL, and stops on Ctrl-C.

        `weight` holds relative weights, as `--weight` does. Unlike scikit-learn's `sample_weight`, they are not counts
        of repeated rows: their unit does not matter. `groups` names each row's firm, which is then kept whole in
        bootstrap draws, inner folds and the rows cut for early stopping.
        """
        self.__dict__.pop("model_", None)
        matrix, columns, labels = self._training_rows(X, y)
        target, classes = self._target_of(labels)
        settings = self.get_params()
        settings.update(settings.pop("settings") or {})
        recipe: dict[str, object] = {"learner": self._learner, "calibration": "none"}
        recipe["set"] = {
            name: value
            for name, value in settings.items()
            if value is not None and name not in ("n_jobs", "random_state")
        }
        self.model_ = _core.Estimator.fit(
            options_text(recipe),
            matrix,
            columns,
            target,
            classes,
            np.ascontiguousarray([] if weight is None else weight, np.float64),
            pd.factorize(np.asarray([] if groups is None else groups), use_na_sentinel=False)[0].astype(np.int32),
            threads_of(self.n_jobs),
            seed_of(self.random_state),
        )
        return self

    def _target_of(self, labels: NDArray[Any]) -> tuple[NDArray[np.float64], list[str]]:
        return np.ascontiguousarray(check_array(labels, ensure_2d=False, dtype=np.float64, input_name="y")), []

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def _scores(self, X: Any, raw: bool) -> NDArray[np.float64]:
        if "model_" not in self.__dict__:
            check_is_fitted(self)
        return self.model_.scores(self._matrix(X), threads_of(self.n_jobs), raw)

    def shap_values(self, X: Any) -> NDArray[np.float64]:
        """Each column's contribution to each row's raw score, with a last axis of classes if there are more than two.

        With `expected_value_` they add up to `decision_function` for boosting and auto classifiers, to the probability
        for a forest of classes, and to the prediction for a regressor. A found ratio's is shared by its two columns.
        """
        check_is_fitted(self)
        values, _ = self.model_.contributions(self._matrix(X), threads_of(self.n_jobs))
        return values[:, :, 0] if values.shape[2] == 1 else values

    @property
    def expected_value_(self) -> float | NDArray[np.float64]:
        """The raw score from which `shap_values` start."""
        check_is_fitted(self)
        _, bases = self.model_.contributions(np.full((1, self.n_features_in_), np.nan), 1)
        return bases[0] if len(bases) == 1 else np.array(bases)

    def export(self, folder: FilePath, format: str = "auto") -> Result:
        """Writes the model as ONNX or XGBoost JSON, as `ledgerwood export` does."""
        check_is_fitted(self)
        result = Result(self.model_.export(options_text({"format": format})))
        result.save(folder)
        return result


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def _target_of(self, labels: NDArray[Any]) -> tuple[NDArray[np.float64], list[str]]:
        return self._classes_of(labels)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each of `classes_`."""
        return self._scores(X, False)

    def predict(self, X: Any) -> NDArray[Any]:
        """The likeliest class."""
        likeliest = self._scores(X, False).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])


class _OddsClassifier(_Classifier):
    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The log-odds of the second class or, if there are more than two, a score for each."""
        scores = self._scores(X, True)
        return scores[:, 0] if scores.shape[1] == 1 else scores


class _Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def predict(self, X: Any) -> NDArray[np.float64]:
        """The predicted number."""
        return self._scores(X, False)[:, 0]


class _Boosting(_Estimator):
    _learner = "boost"

    def __init__(
        self,
        n_estimators: int | None = None,
        *,
        max_depth: int | None = None,
        learning_rate: float | None = None,
        subsample: float | None = None,
        colsample_bytree: float | None = None,
        min_child_weight: float | None = None,
        reg_lambda: float | None = None,
        n_iter_no_change: int | None = None,
        settings: Mapping[str, Scalar] | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.subsample = subsample
        self.colsample_bytree = colsample_bytree
        self.min_child_weight = min_child_weight
        self.reg_lambda = reg_lambda
        self.n_iter_no_change = n_iter_no_change
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state


class _Forest(_Estimator):
    _learner = "forest"

    def __init__(
        self,
        n_estimators: int | None = None,
        *,
        max_depth: int | None = None,
        max_features: float | None = None,
        min_samples_leaf: float | None = None,
        settings: Mapping[str, Scalar] | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.max_features = max_features
        self.min_samples_leaf = min_samples_leaf
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state


class _Auto(_Estimator):
    _learner = "auto"

    def __init__(
        self,
        n_estimators: int | None = None,
        *,
        max_depth: int | None = None,
        learning_rate: float | None = None,
        effort: str | None = None,
        ratio_search: bool | None = None,
        settings: Mapping[str, Scalar] | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.learning_rate = learning_rate
        self.effort = effort
        self.ratio_search = ratio_search
        self.settings = settings
        self.n_jobs = n_jobs
        self.random_state = random_state


class BoostingClassifier(_OddsClassifier, _Boosting):
    """Gradient-boosted trees for classes: `--learner boost`, uncalibrated. `settings` takes other keys of `--set`."""


class BoostingRegressor(_Regressor, _Boosting):
    """Gradient-boosted trees for a number: `--learner boost`. `settings` takes any other key of `--set`."""


class ForestClassifier(_Classifier, _Forest):
    """A random forest for classes: `--learner forest`, uncalibrated. `settings` takes any other key of `--set`."""


class ForestRegressor(_Regressor, _Forest):
    """A random forest for a number: `--learner forest`. `settings` takes any other key of `--set`."""


class AutoClassifier(_OddsClassifier, _Auto):
    """The default learner: a calibrated blend of boosters, a forest and a linear model, with ratios that it finds."""


class AutoRegressor(_Regressor, _Auto):
    """The default learner for a number: a blend of boosters, a forest and a linear model, with ratios that it finds."""
