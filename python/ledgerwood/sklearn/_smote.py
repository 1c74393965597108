"""SMOTE as a step of an imbalanced-learn pipeline."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ledgerwood import _core
from ledgerwood._convert import options_text
from ledgerwood.sklearn._base import OnMatrices, Seed, as_frame, seed_of, threads_of


class SMOTE(OnMatrices):
    """Invents rows of the scarcer classes between real ones, as `--resample` does. Gaps and categories are allowed.

    `sampling_strategy` is the size of each scarce class over the commonest afterwards, and "auto" is 1. Neighbours are
    found on standardised numbers. A model fitted to the result overstates the scarce classes until it is calibrated.
    """

    def __init__(
        self,
        *,
        sampling_strategy: float | Literal["auto"] = "auto",
        k_neighbors: int = 5,
        method: Literal["smote", "borderline_smote", "adasyn"] = "smote",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.sampling_strategy = sampling_strategy
        self.k_neighbors = k_neighbors
        self.method = method
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Checks the rows. A sampler keeps nothing of them."""
        self._classes_of(self._training_rows(X, y)[2])
        return self

    def fit_resample(self, X: Any, y: ArrayLike) -> tuple[Any, Any]:
        """The real rows and labels, unchanged, and then the new ones. A data frame gives a data frame."""
        if self.method not in ("smote", "borderline_smote", "adasyn"):
            raise ValueError(f"method takes smote, borderline_smote or adasyn, not '{self.method}'.")
        matrix, columns, labels = self._training_rows(X, y)
        recipe = {
            "resample": self.method,
            "resample_ratio": 1 if self.sampling_strategy == "auto" else self.sampling_strategy,
            "smote_neighbours": self.k_neighbors,
        }
        target, classes = self._classes_of(labels)
        threads, seed = threads_of(self.n_jobs), seed_of(self.random_state)
        added, codes = _core.invent(options_text(recipe), matrix, columns, target, classes, threads, seed)
        rows: Any = np.concatenate([matrix, added.T])
        if hasattr(X, "columns"):
            real = as_frame(X)
            rows = pd.DataFrame(rows, columns=real.columns)
            for place, categories in self.categories_.items():
                places = rows.iloc[:, place].fillna(-1).astype(int)
                rows.isetitem(place, pd.Categorical.from_codes(places, categories).astype(real.dtypes.iloc[place]))
        all_labels = np.concatenate([labels, self.classes_[codes]])
        return rows, pd.Series(all_labels, name=y.name, dtype=y.dtype) if isinstance(y, pd.Series) else all_labels
