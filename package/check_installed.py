"""check_installed.py FOLDER [MODULE]: the installed package against the command's results in FOLDER.

MODULE is imported first, since a clash between two copies of a library depends on which is loaded first. With it, the
package must also agree with XGBoost.
"""

import importlib
import sys
from pathlib import Path


def main(folder: Path, first: str | None = None) -> None:
    if first:
        importlib.import_module(first)
    import numpy as np
    import pandas as pd

    import ledgerwood

    assert Path(ledgerwood.__file__).is_relative_to(sys.prefix), ledgerwood.__file__
    accounts = pd.read_csv(folder / "simulated_accounts.csv", float_precision="round_trip")
    accounts.to_parquet(folder / "accounts.parquet")
    expected = pd.read_csv(folder / "predictions.csv", float_precision="round_trip")
    for data in (accounts, folder / "accounts.parquet"):
        result = ledgerwood.distress(data, target="failed", drop="misstated", test_size=0.4, effort="quick", quiet=True)
        np.testing.assert_array_equal(result.predictions["prediction"], expected["prediction"])
    assert result.report
    if not first:
        return
    import xgboost

    known = accounts.dropna(subset="failed")
    amounts = known.select_dtypes("number").drop(columns="failed")
    ours = ledgerwood.BoostingClassifier(20).fit(amounts, known["failed"])
    ours.export(folder / "exported")
    theirs = xgboost.Booster(model_file=folder / "exported" / "xgboost.json").inplace_predict(amounts)
    np.testing.assert_allclose(theirs, ours.predict_proba(amounts)[:, 1], atol=1e-5)


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
