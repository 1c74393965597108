"""The analyses' ways of splitting a panel, for scikit-learn's `cv=`."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length

from ledgerwood import _core
from ledgerwood._convert import Scalar, arrow_stream, options_text
from ledgerwood.sklearn._base import Seed, seed_of

Split = tuple[NDArray[np.int64], NDArray[np.int64]]


def _splits(groups: Any, names: list[str], y: Any, options: Mapping[str, Scalar], seed: int) -> list[Split]:
    keys = pd.DataFrame([] if groups is None else groups)
    if not 0 < keys.shape[1] <= len(names):
        raise ValueError(f"Give each row's {names[-1]} as groups.")
    keys = keys.set_axis(names[-keys.shape[1] :], axis="columns").reset_index(drop=True)
    classes, codes = np.unique([] if y is None else y, return_inverse=True)
    events = codes.ravel().astype(np.float64) if len(classes) == 2 else np.empty(0)
    return _core.splits(arrow_stream(keys), events, options_text(options), seed)


class _Splitter(BaseCrossValidator):  # type: ignore[misc]
    __metadata_request__split: ClassVar[dict[str, bool]] = {"groups": True}


class WalkForward(_Splitter):
    """Tests each period on a model of earlier ones, as `--time` does.

    `groups` holds each row's period: a year, a quarter such as "2019Q3", or a date. Give two columns, the firm and then
    the period, if annual accounts end in different months. `test_from` is the first period tested; without it the walk
    starts once there are enough rows and events. `label_gap` is the months before a label is known, 12 if None.
    """

    def __init__(self, test_from: Scalar = None, *, refit_every: int = 1, label_gap: int | None = None) -> None:
        self.test_from = test_from
        self.refit_every = refit_every
        self.label_gap = label_gap

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """The training and tested rows of each window."""
        check_consistent_length(X, y, groups)
        options = {"test_from": self.test_from, "refit_every": self.refit_every, "label_gap": self.label_gap}
        yield from _splits(groups, ["firm", "period"], y, options, 0)

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of windows, which depends on `groups` and `y`."""
        return len(list(self.split(X, y, groups)))


class FirmFolds(_Splitter):
    """Random folds of whole firms, with equal shares of events, as `--id` alone gives. `groups` is the firm."""

    def __init__(self, n_splits: int = 5, *, random_state: Seed = None) -> None:
        self.n_splits = n_splits
        self.random_state = random_state

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[Split]:
        """The training and tested rows of each fold."""
        check_consistent_length(X, y, groups)
        yield from _splits(groups, ["firm"], y, {"folds": self.n_splits}, seed_of(self.random_state))

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """The number of folds."""
        return self.n_splits
