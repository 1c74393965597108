"""Validated models and reports from company accounts.

A verb takes paths or pandas, Polars and Arrow tables, and the command line's options as keywords. Bad input raises
ValueError. Notices go to the logger named "ledgerwood".
"""

import importlib
from typing import TYPE_CHECKING

from ledgerwood._core import version as __version__
from ledgerwood._result import Model, Result
from ledgerwood._verbs import (
    distress,
    dossier,
    efficiency,
    embed,
    export,
    forecast,
    fraud,
    inspect,
    load,
    ratios,
    read,
    sample,
    score,
    train,
    value,
)
from ledgerwood._verbs import run_project as run

if TYPE_CHECKING:
    from ledgerwood.sklearn import (
        SMOTE,
        AutoClassifier,
        AutoRegressor,
        BoostingClassifier,
        BoostingRegressor,
        FirmFolds,
        ForestClassifier,
        ForestRegressor,
        WalkForward,
    )

__all__ = [
    "SMOTE",
    "AutoClassifier",
    "AutoRegressor",
    "BoostingClassifier",
    "BoostingRegressor",
    "FirmFolds",
    "ForestClassifier",
    "ForestRegressor",
    "Model",
    "Result",
    "WalkForward",
    "__version__",
    "distress",
    "dossier",
    "efficiency",
    "embed",
    "export",
    "forecast",
    "fraud",
    "inspect",
    "load",
    "ratios",
    "read",
    "run",
    "sample",
    "score",
    "train",
    "value",
]

if not TYPE_CHECKING:
    # scikit-learn takes a second to import, so it waits until one of its classes is asked for.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'ledgerwood' has no attribute '{name}'")
        return getattr(importlib.import_module("ledgerwood.sklearn"), name)

    def __dir__():
        return __all__
