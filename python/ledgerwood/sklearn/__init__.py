"""Estimators, a sampler and splitters for scikit-learn and imbalanced-learn."""

from ledgerwood.sklearn._estimators import (
    AutoClassifier,
    AutoRegressor,
    BoostingClassifier,
    BoostingRegressor,
    ForestClassifier,
    ForestRegressor,
)
from ledgerwood.sklearn._smote import SMOTE
from ledgerwood.sklearn._splitters import FirmFolds, WalkForward

__all__ = [
    "SMOTE",
    "AutoClassifier",
    "AutoRegressor",
    "BoostingClassifier",
    "BoostingRegressor",
    "FirmFolds",
    "ForestClassifier",
    "ForestRegressor",
    "WalkForward",
]
