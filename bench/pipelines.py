"""The analyses as an analyst would write them on pandas, scikit-learn, LightGBM, SHAP and dealib.

Each has the models, folds and explanations of ours. None has a ratio search, an audit or a report, and each imports
only what it uses, so that the comparison errs in Python's favour.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def risk(file: str, target: str, keys: list[str]) -> pd.DataFrame:
    from lightgbm import LGBMClassifier
    from shap import TreeExplainer
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.impute import SimpleImputer
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import QuantileTransformer

    frame = pd.read_csv(file)
    x, y = frame.drop(columns=[target, "fold", *keys]).to_numpy(np.float32), frame[target].to_numpy()
    usual: dict[str, Any] = {
        "n_estimators": 400,
        "learning_rate": 0.03,
        "subsample": 0.8,
        "subsample_freq": 1,
        "verbose": -1,
    }
    members = [
        LGBMClassifier(max_depth=5, reg_lambda=3, colsample_bytree=0.3, **usual),
        LGBMClassifier(max_depth=3, reg_lambda=50, colsample_bytree=0.2, extra_trees=True, **usual),
        RandomForestClassifier(150, criterion="entropy", min_samples_leaf=12, n_jobs=-1),
        make_pipeline(
            QuantileTransformer(n_quantiles=256, output_distribution="normal"), SimpleImputer(), LogisticRegression()
        ),
    ]

    def log_odds(probabilities: list[Any]) -> Any:
        return np.column_stack([np.log((p[:, 1] + 0.002) / (p[:, 0] + 0.002)) for p in probabilities])

    prediction, leading = np.zeros(len(y)), np.zeros(len(y), int)
    for fold in range(6):  # the last holds nothing out, and is the model that is kept
        held = (frame["fold"] == fold).to_numpy()
        inner = log_odds(
            [cross_val_predict(each, x[~held], y[~held], cv=3, method="predict_proba") for each in members]
        )
        blend = LogisticRegression().fit(inner, y[~held])
        for each in members:
            each.fit(x[~held], y[~held])
        if held.any():
            prediction[held] = blend.predict_proba(log_odds([each.predict_proba(x[held]) for each in members]))[:, 1]
            parts = [each.predict(x[held], pred_contrib=True)[:, :-1] for each in members[:2]]
            parts.append(TreeExplainer(members[2]).shap_values(x[held], check_additivity=False)[..., 1])
            leading[held] = np.tensordot(blend.coef_[0, :3], parts, 1).argmax(axis=1)
    draws = np.random.default_rng(0).integers(len(y), size=(200, len(y)))
    print("AUC", np.quantile([roc_auc_score(y[draw], prediction[draw]) for draw in draws], [0.025, 0.5, 0.975]))
    return pd.DataFrame({"prediction": prediction, "reason": leading})


def forecast() -> pd.DataFrame:
    from bench.forecast import same_steps, walk

    return walk(same_steps)


def value(file: str, companies: str) -> pd.DataFrame:
    from lightgbm import LGBMRegressor
    from sklearn.model_selection import GroupKFold, cross_val_predict

    rows = pd.read_csv(file, na_values="None").merge(pd.read_csv(companies)[["ticker", "industry"]], how="left")
    rows = rows.sort_values(["ticker", "Quarter end"], ignore_index=True)
    market = rows["Price"] * rows["Shares split adjusted"]
    items = rows.select_dtypes("number").filter(regex="^(?!Price|P/|Unnamed)")
    sales = rows.groupby("ticker")["Revenue"].rolling(4).sum().droplevel(0)
    over = [items.div(base, axis=0) for base in (rows["Assets"], sales)]
    x = pd.concat(
        [*over, over[0].groupby(rows["ticker"]).diff(4), rows["industry"].astype("category")], axis=1, ignore_index=True
    )
    debt = rows["Long-term debt"].fillna(0)
    fair = pd.DataFrame(index=rows.index, columns=range(3), dtype=float)
    for place, (base, owed) in enumerate(
        [(rows["Shareholders equity"], 0 * debt), (sales, debt), (rows["Assets"], debt)]
    ):
        y = ((market + owed) / base).where((base > 0) & (market > 0)).transform(np.log).dropna()
        firms = rows["ticker"][y.index]
        model = LGBMRegressor(n_estimators=300, learning_rate=0.06, max_depth=6, colsample_bytree=0.3, verbose=-1)
        for known, held in GroupKFold(5).split(y, groups=firms):
            seen, new = x.loc[y.index[known]], x.loc[y.index[held]]
            cross_val_predict(model, seen, y.iloc[known], groups=firms.iloc[known], cv=GroupKFold(3))  # for intervals
            parts = model.fit(seen, y.iloc[known]).predict(new, pred_contrib=True)
            fair.loc[new.index, place] = np.exp(parts.sum(axis=1)) * base[new.index] - owed[new.index]
        model.fit(x.loc[y.index], y)
    print("Median error", (fair.median(axis=1) / market - 1).abs().median())
    return fair


def efficiency(file: str) -> pd.DataFrame:
    from dealib import dea
    from sklearn.cluster import Birch

    banks = pd.read_csv(file).set_index("id")
    years = [(rows[["TC", "EQ"]], rows[["Y1", "Y2"]]) for _, rows in banks.groupby("year")]

    def scores(of: Any, against: Any, rts: str) -> "pd.Series[float]":
        x, y, xs, ys = (part.to_numpy() for part in (*of, *against))
        return pd.Series(dea(x, y, xref=xs, yref=ys, rts=rts).eff, of[0].index)

    crs, vrs = ([scores(year, year, rts) for year in years] for rts in ("crs", "vrs"))
    changes = []
    for t in range(1, len(years)):
        shift = scores(years[t], years[t - 1], "crs") / scores(years[t - 1], years[t], "crs")
        changes.append(pd.DataFrame({"malmquist": (shift * crs[t] / crs[t - 1]) ** 0.5, "pure": vrs[t] / vrs[t - 1]}))
    profiles = pd.concat(changes).dropna().groupby(level=0).mean()
    return profiles.assign(cluster=Birch(threshold=0.01, n_clusters=4).fit_predict(profiles))


if __name__ == "__main__":
    verb, out, *files = sys.argv[1:]
    pipelines: dict[str, Callable[[], pd.DataFrame]] = {
        "distress": lambda: risk(files[0], "Bankrupt?", []),
        "fraud": lambda: risk(files[0], "CHEAT", ["COMPANY", "DATE", "YEAR", "ID"]),
        "forecast": forecast,
        "value": lambda: value(*files),
        "efficiency": lambda: efficiency(*files),
    }
    pipelines[verb]().to_csv(Path(out) / "python.csv")
