"""`efficiency` against published tables and R's Benchmarking and deaR, skipped where the files are absent."""

import numpy as np
import pandas as pd
import pytest
from banks import FACTORS

CHARNES = ["--inputs", "x1,x2,x3,x4,x5", "--outputs", "y1,y2,y3"]
INDIA = ["--inputs", "equity,staff_expense", "--outputs", "operating_income"]
SUSTAINABLE = [*INDIA, "--carry", "deposits", "--bad", "npl"]
SBM_SIDES = {"no": "none", "io": "input", "oo": "output"}
MALMQUIST = {
    "m": "malmquist",
    "ec": "efficiency_change",
    "tc": "technical_change",
    "pec": "pure_efficiency_change",
    "sec": "scale_change",
}


@pytest.fixture(scope="module")
def read(real_data):
    return lambda name: pd.read_csv(real_data(f"frontier/{name}.csv")).replace([np.inf, -np.inf], np.nan)


@pytest.fixture(scope="module")
def scores(ledgerwood):
    return lambda *arguments: ledgerwood("efficiency", *arguments, "--clusters", 0).csv("scores.csv")


def same(ours, theirs, tolerance=1e-6):
    assert len(theirs) > 0
    np.testing.assert_allclose(ours, theirs, rtol=0, atol=tolerance)


def at(ours, ids, times):
    return ours.set_index(["id", "time"]).loc[list(zip(ids, times, strict=True))]


def test_radial_models_on_the_schools_of_charnes_cooper_and_rhodes(read, scores):
    data, expected = read("charnes1981/data"), read("charnes1981/expected_radial_benchmarking").drop(columns="firm")
    models = {"drs": ["--rts", "nirs"], "irs": ["--rts", "ndrs"], "fdh": ["--model", "fdh"]}
    for rts in ("crs", "vrs"):
        models |= {rts: ["--rts", rts], f"super_{rts}": ["--rts", rts, "--super"]}
        slacks = scores(data, *CHARNES, "--rts", rts, "--slacks", "sum").filter(like="slack_")
        same(slacks.sum(axis=1), expected.pop(f"slacksum_{rts}_in"))
        same(scores(data, *CHARNES, "--rts", rts, "--model", "directional").beta, expected.pop(f"ddf_{rts}"))
    for name, options in models.items():
        same(scores(data, *CHARNES, *options).score, expected.pop(f"{name}_in"))
        same(1 / scores(data, *CHARNES, *options, "--orientation", "output").score, expected.pop(f"{name}_out"))
    assert expected.columns.empty


@pytest.mark.parametrize(
    ("folder", "figures"),
    [
        ("charnes1981", CHARNES),
        ("tone2001", ["--inputs", "Input1,Input2", "--outputs", "Output1,Output2"]),
        ("tone2003", ["--inputs", "x", "--outputs", "yg", "--bad", "yb"]),
    ],
)
def test_slacks_based_measures(read, scores, folder, figures):
    for name, expected in read(f"{folder}/expected_sbm_dear").iloc[:, 1:].items():
        _, rts, side = name.split("_")
        options = ["--model", "sbm", "--rts", rts, "--orientation", SBM_SIDES[side]]
        same(scores(read(f"{folder}/data"), *figures, *options).score, expected)


def test_super_efficiency_on_tones_power_plants(read, scores):
    options = [read("tone2002/data"), "--inputs", "X1,X2,X3,X4", "--outputs", "Y1,Y2", "--rts", "crs", "--super"]
    for name, expected in read("tone2002/expected_super_dear").iloc[:, 1:].items():
        _, model, _, side = name.split("_")
        same(scores(*options, "--model", model, "--orientation", SBM_SIDES.get(side, "input")).score, expected)


def test_the_bootstrap(read, scores):
    ours = scores(read("charnes1981/data"), *CHARNES, "--bootstrap", 2000)
    expected = read("charnes1981/expected_bootstrap_benchmarking")
    same(ours.score, expected.eff)
    same(ours[["corrected", "lower", "upper"]], expected[["eff_bc", "lo", "hi"]], 0.02)


@pytest.mark.parametrize("units", [500, 2000, 10000])
def test_many_units(read, scores, units):
    ours = scores(read("dea_synthetic/data").head(units), "--inputs", "x1,x2,x3", "--outputs", "y1,y2")
    same(ours.score, read(f"dea_synthetic/expected_vrs_in_{units}").vrs_in)


def test_the_dynamic_model_of_tone_and_tsutsui(read, scores):
    figures = [read("tone_tsutsui2010/data"), "--time", "term", "--inputs", "input", "--outputs", "output", "--rts=crs"]

    def dynamic(link, orientation):
        return scores(*figures, "--carry", "link", "--model", "dynamic", "--link", link, "--orientation", orientation)

    for name, expected in read("tone_tsutsui2010/reference_overall_crs").iloc[:, 1:].items():
        link, side, *adjusted = name.split("_")
        ours = dynamic(link, "input" if side == "in" else "none")
        same(ours.groupby("id")["adjusted_overall" if adjusted else "overall"].first(), expected)
    separate = scores(*figures, "--inputs", "link", "--model", "sbm", "--orientation", "input")
    for ours, column, table in [
        (dynamic("free", "input"), "adjusted", "2_adjusted"),
        (separate, "score", "4_separate"),
    ]:
        terms = ours.pivot_table(column, "id", "time")
        same(np.c_[terms.mean(axis=1), terms], read(f"tone_tsutsui2010/published_table{table}").iloc[:, 1:], 0.000501)


@pytest.mark.parametrize(
    ("data", "side", "time", "figures"),
    [
        ("banks_india/balanced", "in", "year", INDIA),
        ("banks_us_00_07/data", "in", "year", ["--inputs", "TC,EQ", "--outputs", "Y1,Y2"]),
        ("economy_long/data", "in", "Period", ["--inputs", "Capital,Labor", "--outputs", "GIOV"]),
        ("coelli_malmquist/data", "out", "year", ["--inputs", "x", "--outputs", "y"]),
    ],
)
def test_malmquist_indices_and_their_distances(ledgerwood, read, scores, tmp_path, data, side, time, figures):
    frame, expected = read(data), read(f"{data.split('/')[0]}/expected_malmquist_{side}_benchmarking")
    options = [frame, *figures, "--time", time, "--orientation", f"{side}put"]
    ours = ledgerwood("efficiency", *options, "--clusters", 0).csv("productivity.csv")
    assert len(ours) == len(expected)
    same(at(ours, expected.id, expected.period)[list(MALMQUIST.values())], expected[list(MALMQUIST)])
    # A reference file whose years are shifted gives the scores against another year's frontier.
    for shift, pairs in {0: [(0, 0), (1, 1)], 1: [(1, 0)], -1: [(0, 1)]}.items():
        frame.assign(**{time: frame[time] + shift}).to_csv(tmp_path / "reference.csv", index=False)
        for rts in ("crs", "vrs"):
            found = scores(*options, "--rts", rts, "--reference", tmp_path / "reference.csv")
            for of, against in pairs:
                rows, theirs = at(found, expected.id, expected.period - 1 + of), expected[f"{rts}_d{of}_f{against}"]
                same(rows.score, theirs)
                assert list(rows.status == "infeasible") == list(theirs.isna())


def test_the_published_table_of_coelli(ledgerwood, read):
    options = ["--inputs", "x", "--outputs", "y", "--orientation", "output"]
    ours = ledgerwood("efficiency", read("coelli_malmquist/data"), *options).csv("productivity.csv")
    table = read("coelli_malmquist/published_deap21")
    theirs = table[["tfpch", "effch", "techch", "pech", "sech"]]
    same(at(ours, table.firm, table.year)[list(MALMQUIST.values())], theirs, 0.000501)


def test_the_global_index(ledgerwood, read):
    run = ledgerwood("efficiency", read("economy_long/data"), "--inputs", "Capital,Labor", "--outputs", "GIOV")
    expected = read("economy_long/expected_global_malmquist_dear")
    same(at(run.csv("productivity.csv"), expected.id, expected.period).global_malmquist, expected.m_global)


def test_american_banks_with_losses(ledgerwood, read, scores):
    figures = ["--inputs", "tier1_capital,other_funding", "--outputs", "net_loans,net_income", "--rts", "crs"]
    frame, expected = read("banks_fdic/pair_2018_2019"), read("banks_fdic/expected_malmquist_crs_in_benchmarking")
    run = ledgerwood("efficiency", frame, *figures)
    ours = at(run.csv("productivity.csv"), expected.cert, expected.year)
    same(ours[["efficiency_change", "technical_change", "malmquist"]], expected[["ec", "tc", "m"]])
    assert list(run.csv("scores.csv").note.notna()) == list(frame.net_income < 0)
    for against in (0, 1):
        found = scores(frame, *figures, "--pooled", "--reference-where", f"year == {2018 + against}")
        for of in (0, 1):
            same(at(found, expected.cert, expected.year - 1 + of).score, expected[f"e{of}{against}"])


def test_the_five_factors_of_indian_banks(ledgerwood, read, scores):
    frame, expected = read("banks_india/balanced"), read("banks_india/reference_five_factor_global")
    ours = ledgerwood("efficiency", frame, *SUSTAINABLE).csv("productivity.csv")
    assert ours.dstfp.count() == len(expected)
    same(at(ours, expected.bank, expected.year)[["dstfp", *FACTORS]], expected.iloc[:, 2:])

    levels = read("banks_india/reference_five_factor_scores")
    later = frame.assign(opening=frame.groupby("bank").deposits.shift()).dropna(subset="opening")
    full = ["--inputs", "equity,staff_expense,opening", "--outputs", "operating_income,deposits", "--bad", "npl"]
    for name, theirs in levels.iloc[:, 2:].items():
        view, rts, frontier = name.split("_")
        options = ["--model", "sbm", "--rts", rts, f"--pooled={frontier == 'global'}"]
        same(at(scores(later, *(full if view == "full" else INDIA), *options), levels.bank, levels.year).score, theirs)


def test_every_sound_history_has_a_dynamic_score(read, scores):
    rows = scores(read("banks_india/data"), *SUSTAINABLE, "--model", "dynamic")
    assert set(rows.status) == {"optimal", "invalid"}


@pytest.mark.parametrize("name", ["balanced", "data"])
def test_the_whole_workflow(ledgerwood, read, name):
    frame = read(f"banks_india/{name}")
    run = ledgerwood("efficiency", frame, *SUSTAINABLE)
    rows, types = run.csv("scores.csv"), run.csv("types.csv")
    assert list(rows.score.between(0, 1, inclusive="right")) == list(rows.reason.isna())
    assert set(types.id) == set(frame.bank)
    assert types.type.nunique() >= 3
    assert {"placement", "forecast", "dstfp"} <= set(run.summary["metrics"])
    placed = ledgerwood("score", run.model, frame).csv().groupby("id").first()
    same(placed.loc[types.id, FACTORS], types[FACTORS])
