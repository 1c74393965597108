"""scikit-learn's matrices, labels and parameters as the library takes them."""

import logging
import numbers
import os
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, column_or_1d, validate_data

Seed: TypeAlias = int | np.random.RandomState | None
FLOATS = (np.dtype(np.float64), np.dtype(np.float32))


def seed_of(random_state: Seed) -> int:
    """None is seed 0, as on the command line, so that results repeat."""
    if random_state is None:
        return 0
    generator = check_random_state(random_state)
    return int(random_state) if isinstance(random_state, numbers.Integral) else int(generator.randint(2**31 - 1))


def threads_of(n_jobs: int | None) -> int:
    """None and -1 are every core, and -2 is all but one."""
    if n_jobs is None or n_jobs == -1:
        return 0
    return n_jobs if n_jobs >= 0 else max(1, (os.cpu_count() or 1) + 1 + n_jobs)


def _holds_categories(column: "pd.Series[Any]") -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) or pd.api.types.infer_dtype(column) == "string"


def as_frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    return pd.DataFrame(pa.table(table).to_pandas() if hasattr(table, "__arrow_c_stream__") else table)


class OnMatrices(BaseEstimator):  # type: ignore[misc]
    """Takes numbers with gaps, and a data frame's columns of text or categories."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.required = True
        return tags

    def _training_rows(self, X: Any, y: Any) -> tuple[NDArray[Any], list[tuple[str, list[str]]], NDArray[Any]]:
        """The matrix, each column's name and categories, and the labels."""
        self.categories_: dict[int, pd.Index[Any]] = {}
        if hasattr(X, "columns"):
            X = as_frame(X)
            for place, dtype in enumerate(X.dtypes):
                if dtype.kind not in "biufc" and _holds_categories(column := X.iloc[:, place]):
                    self.categories_[place] = pd.Index(sorted(column.dropna().unique(), key=str))
        matrix = self._checked(X, ensure_min_samples=2)
        validate_data(self, X, y, skip_check_array=True)
        labels = column_or_1d(y, warn=True)
        check_consistent_length(matrix, labels)
        names = getattr(self, "feature_names_in_", [f"x{place}" for place in range(matrix.shape[1])])
        categories = [[str(value) for value in self.categories_.get(place, ())] for place in range(len(names))]
        return matrix, list(zip(names, categories, strict=True)), labels

    def _classes_of(self, labels: NDArray[Any]) -> tuple[NDArray[np.float64], list[str]]:
        if pd.isna(labels).any():
            raise ValueError("Input y contains NaN. Leave out the rows whose label is unknown.")
        check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y holds only one class, so there is nothing to learn.")
        return codes.astype(np.float64), [str(label) for label in self.classes_]

    def _matrix(self, X: Any) -> NDArray[Any]:
        # scikit-learn's checks take many times longer than scoring a row, so a plain matrix that fits skips them.
        fitted = self.__dict__
        if type(X) is np.ndarray and X.dtype in FLOATS and X.flags.aligned and "feature_names_in_" not in fitted:
            if X.ndim == 2 and X.size and X.shape[1] == fitted.get("n_features_in_") and not self.categories_:
                return X
        elif type(X) is pd.DataFrame and len(X) and X.columns.tolist() == list(fitted.get("feature_names_in_", [None])):
            values = X.to_numpy()
            return values if values.dtype in FLOATS and not self.categories_ else self._checked(X)
        check_is_fitted(self)
        if not self.categories_ and not hasattr(X, "columns"):
            X = self._checked(X)
        validate_data(self, X, reset=False, skip_check_array=True)
        return self._checked(as_frame(X) if self.categories_ or hasattr(X, "columns") else X)

    def _checked(self, X: Any, **limits: int) -> NDArray[Any]:
        if self.categories_:
            X = X.copy(deep=False)
            for place, categories in self.categories_.items():
                column = X.iloc[:, place]
                codes = categories.get_indexer(pd.Index(column))
                if unseen := np.count_nonzero((codes < 0) & column.notna()):
                    logging.getLogger("ledgerwood").warning(
                        "'%s' has a category that training never saw in %d of the rows. It counts as missing.",
                        column.name,
                        unseen,
                    )
                X.isetitem(place, np.where(codes < 0, np.nan, codes))
        checked = check_array(X, dtype=FLOATS, ensure_all_finite=False, estimator=self, input_name="X", **limits)
        return np.require(checked, requirements=["ALIGNED", "ENSUREARRAY"])
