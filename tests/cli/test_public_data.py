"""Accuracy on public data sets, skipped where they are absent."""

import pandas as pd
import pytest


@pytest.mark.parametrize(("name", "target", "least"), [("taiwan", "Bankrupt?", 0.940), ("poland", "class", 0.975)])
def test_bankruptcy(ledgerwood, real_data, name, target, least):
    frame = pd.read_csv(real_data(f"distress/{name}.csv.gz"), dtype=str, keep_default_na=False)
    metrics = ledgerwood("distress", frame.assign(fold=frame.index % 5), "--target", target, "--fold", "fold").summary[
        "metrics"
    ]
    assert metrics["auc"] >= least
    assert metrics["mean_probability"] == pytest.approx(metrics["base_rate"], rel=0.1)


def test_metrics_reproduce_the_figures_of_bao_and_others(ledgerwood, real_data):
    frame = pd.read_csv(real_data("fraud/bao2020_scores.csv.gz"))
    options = ["--target", "fraud", "--id", "none", "--fold", "part", "--challenger", "score", "--learner", "logit"]
    table = frame.drop(columns="gvkey").assign(part=frame.index % 2, filler=frame.index % 7)
    theirs = ledgerwood("fraud", table, *options).summary["baselines"]["score"]
    assert round(theirs["mean_yearly_auc"], 4) == 0.7253
    assert round(theirs["top_1_percent"]["ndcg"], 4) == 0.0490
    assert theirs["top_1_percent"]["hits"] == 16


def test_valuation(ledgerwood, real_data):
    frame = pd.read_csv(real_data("stockpup/quarterly.csv.gz"), dtype=str, keep_default_na=False)
    frame["fold"] = frame.ticker.rank(method="dense") % 5
    columns = ["--id", "ticker", "--time", "Quarter end", "--price", "Price", "--shares", "Shares split adjusted"]
    sample = ["--where", "year >= 2005 and year <= 2018 and mve > 0 and seq > 0 and sale > 0 and dltt >= 0"]
    files = [frame, real_data("stockpup/companies.csv")]
    summary = ledgerwood("value", *files, *columns, *sample, "--fold", "fold", "--skip-return-test").summary
    assert summary["metrics"]["median_absolute_error"] <= 0.19
    assert 0.87 <= summary["metrics"]["coverage"] <= 0.93
    assert {"Price high", "Price low", "P/B ratio", "P/E ratio"} <= {entry["name"] for entry in summary["left_out"]}
