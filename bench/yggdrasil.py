"""YDF behind scikit-learn's two calls, at its quickest: on bins, and printing nothing."""

from typing import Any, Self

import numpy as np
import ydf


def columns_of(x: Any) -> dict[str, Any]:
    return {f"x{place}": column for place, column in enumerate(x.T)}


class Yggdrasil:
    def __init__(self, learner: Any, **settings: Any) -> None:
        ydf.verbose(0)
        self.learner = learner(label="y", discretize_numerical_columns=True, **settings)

    def fit(self, x: Any, y: Any) -> Self:
        self.model = self.learner.train(columns_of(x) | {"y": y.astype(np.int32)})
        return self

    def predict_proba(self, x: Any) -> Any:
        probabilities = self.model.predict(columns_of(x))
        return np.column_stack([1 - probabilities, probabilities])
