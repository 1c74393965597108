"""What `efficiency` finds over time: indices, types, the saved model and the forecast."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from banks import FACTORS, FULL, PLAIN, banks, radial, sbm
from sklearn.cluster import Birch
from sklearn.metrics import adjusted_rand_score

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "fixtures" / "format1" / "banks"


def test_the_malmquist_index_of_an_unbalanced_panel(ledgerwood):
    frame = banks(10, 3).drop(index=[0, 4, 8])
    ours = ledgerwood("efficiency", frame, *PLAIN).csv("productivity.csv")
    x, y = (frame.set_index(["year", "bank"])[names] for names in (["capital", "staff"], ["income"]))

    def score(bank, year, frontier):
        return radial(
            *(side.loc[rows].to_numpy() for rows in ((year, bank), frontier) for side in (x, y)), "crs", "input"
        )

    assert len(ours) == 16
    for row in ours.itertuples():
        changes = [
            score(row.id, row.time, at) / score(row.id, row.time - 1, at)
            for at in (row.time - 1, row.time, slice(None))
        ]
        assert row.malmquist == pytest.approx(np.sqrt(changes[0] * changes[1]))
        assert row.global_malmquist == pytest.approx(changes[2])


def test_the_five_factors_follow_their_definitions(ledgerwood):
    frame = banks(10, 3)
    ours = ledgerwood("efficiency", frame, *FULL).csv("productivity.csv").dropna(subset="dstfp")
    later = frame.assign(opening=frame.groupby("bank").deposits.shift()).dropna()

    def change(columns, inputs, outputs, rts, pooled=False):
        early, late = (later.loc[later.year == year, columns].to_numpy() for year in (2016, 2017))
        found = [
            [sbm(unit, np.r_[early, late] if pooled else own, inputs, outputs, rts) for unit in own]
            for own in (early, late)
        ]
        return np.divide(found[1], found[0])

    plain = (["capital", "staff", "income"], 2, 1)
    full = (["capital", "staff", "opening", "income", "deposits", "npl"], 3, 2)
    p, pv, f = change(*plain, "crs"), change(*plain, "vrs"), change(*full, "crs")
    pg, fg = change(*plain, "crs", True), change(*full, "crs", True)
    np.testing.assert_allclose(
        ours[["dstfp", *FACTORS]], np.c_[fg, f / p, pv, p / pv, fg / f * p / pg, pg / p], atol=1e-7
    )


def test_steps_follow_the_panels_own_spacing(ledgerwood):
    frame = banks(12, 3)
    expected = ledgerwood("efficiency", frame, *FULL).csv("productivity.csv").dstfp
    for periods in ({2015: 2005, 2016: 2010, 2017: 2015}, {2015: "2019-06-30", 2016: "2019-09-30", 2017: "2019-12-31"}):
        spaced = frame.assign(year=frame.year.map(periods))
        assert ledgerwood("efficiency", spaced, *FULL).csv("productivity.csv").dstfp.equals(expected)


def test_a_loss_costs_a_bank_two_indices_and_says_why(ledgerwood):
    frame = banks(12, 5)
    frame.loc[2, "income"] = -1
    own = ledgerwood("efficiency", frame, *FULL).csv("productivity.csv").query("id == 'B000'")
    assert list(own.status) == ["optimal", "invalid", "invalid", "optimal"]
    assert list(own.reason[1:3]) == ["no output is positive", "in the period before, no output is positive"]
    assert list(own.dstfp.notna()) == [False, False, False, True]


def named(u, p, c, d, t, margin=0.005):
    rules = {
        "SuECI": u > margin and u >= p + c and u + p + c > 0,
        "TPEI": u + p + c + d + t >= 0 and p + c + t > margin,
        "DPCL": d < -margin and d <= u + p,
        "SuTECL": u + p < -margin,
    }
    return next((name for name, holds in rules.items() if holds), "unclassified")


@pytest.mark.parametrize(("count", "radius"), [(60, 0.5), (300, 0.5), (1500, 0.3)])
def test_clusters_match_scikit_learns_birch_and_follow_the_rule(ledgerwood, count, radius):
    run = ledgerwood("efficiency", banks(count, 4), *FULL, "--cluster-radius", radius)
    types = run.csv("types.csv").set_index("id")
    means = np.log(run.csv("productivity.csv").set_index("id")[FACTORS]).groupby("id").mean()
    means -= means.mean()
    theirs = Birch(threshold=radius, n_clusters=7).fit_predict(means / means.std(ddof=0))
    assert adjusted_rand_score(theirs, types.cluster) == 1
    assert list(types.type) == [named(*row) for row in means.groupby(theirs).transform("mean").to_numpy()]
    assert list(types.own_type) == [named(*row) for row in means.to_numpy()]
    assert list(types.borderline) == list(types.held_out_type != types.type)
    assert run.summary["metrics"]["placement"]["agreement"]["value"] == pytest.approx(1 - types.borderline.mean())


def test_a_few_extreme_banks_do_not_take_all_the_clusters(ledgerwood):
    frame = banks(400, 2)
    for bank, (year, factor) in enumerate(product([0, 1], [1e2, 1e4, 1e6, 1e8])):
        frame.loc[2 * bank + year, "income"] /= factor
        frame.loc[2 * bank + year + 100, ["capital", "staff", "income", "npl"]] *= [factor, factor, 3, factor]
    run = ledgerwood("efficiency", frame, *PLAIN, "--bad", "npl")
    assert "extreme banks" in run.stderr
    assert run.csv("types.csv").cluster.value_counts().max() < 200


def test_two_periods_with_a_carry_over_give_no_types_and_say_why(ledgerwood):
    run = ledgerwood("efficiency", banks(12, 2), *FULL)
    assert "3 periods in a row" in run.stderr
    assert run.csv("types.csv").cluster.isna().all()
    assert run.csv("productivity.csv").malmquist.notna().all()
    assert not run.model.exists()


@pytest.fixture(scope="module")
def simulated(ledgerwood):
    frame = ledgerwood("sample", "--firms", 10).csv("simulated_banks.csv")
    options = ["--config", ROOT / "examples/bank_performance.toml", "--groups", "strategy"]
    return frame, options, ledgerwood("efficiency", frame, *options)


def test_the_planted_strategies_and_progress_are_found(simulated):
    frame, _, run = simulated
    strategy = frame.groupby("bank").strategy.first()
    commonest = run.csv("types.csv").set_index("id").own_type.groupby(strategy).agg(lambda own: own.mode()[0])
    assert dict(commonest[["prudent", "cost cutting", "drifting"]]) == {
        "prudent": "SuECI",
        "cost cutting": "TPEI",
        "drifting": "SuTECL",
    }
    assert run.summary["metrics"]["malmquist"] == pytest.approx(1.02, abs=0.01)
    groups = {name: entry["agreement"]["value"] for name, entry in run.summary["groups"].items()}
    assert groups["booster"] > 0.8
    assert groups["birch"] > groups["commonest_group"]
    assert run.summary["baselines"]["no_change"]["model_lead"]["rmse"]["interval"][0] > 0
    assert "reconstructions" in (run.out / "report.html").read_text()


def test_groups_that_mean_nothing_are_not_learnt(ledgerwood):
    frame = banks(150, 3)
    frame["region"] = np.repeat(np.random.default_rng(1).choice(["North", "South", "East"], 150), 3)
    assert (
        ledgerwood("efficiency", frame, *FULL, "--groups", "region").summary["groups"]["booster"]["agreement"]["value"]
        < 0.47
    )


def test_forecasts_see_no_later_period(ledgerwood, simulated):
    frame, options, run = simulated
    shorter = ledgerwood("efficiency", frame.query("year <= 2021"), *options).csv("forecasts.csv")
    forecasts = run.csv("forecasts.csv")
    np.testing.assert_allclose(forecasts.query("time <= 2021").prediction, shorter.prediction, rtol=1e-7)
    assert list(forecasts.actual.isna()) == list(forecasts.time == 2025)
    assert run.summary["metrics"]["forecast"]["mean_absolute_error"] == pytest.approx(
        np.log(forecasts.prediction / forecasts.actual).abs().mean()
    )
    assert run.summary["baselines"]["no_change"]["mean_absolute_error"] == pytest.approx(
        np.log(forecasts.actual).abs().mean()
    )


@pytest.mark.parametrize(
    "figures", [PLAIN, FULL, [*FULL, "--factors", "adjacent"], [*FULL, "--clusters", 2], [*FULL, "--clusters", 1]]
)
def test_the_saved_model_gives_its_own_banks_their_factors_and_types(ledgerwood, figures):
    frame = banks(40, 4).drop(index=[0, 1, 2])
    run = ledgerwood("efficiency", frame, *figures)
    shuffled = pd.concat([frame, frame[5:7]]).sample(frac=1, random_state=0).iloc[:, ::-1]
    scored = ledgerwood("score", run.model, shuffled, "--explain")
    placed, types = scored.csv(), run.csv("types.csv").set_index("id").loc[shuffled.bank].reset_index()
    assert list(placed.id) == list(shuffled.bank)
    np.testing.assert_allclose(placed[FACTORS], types[FACTORS], rtol=1e-7)
    assert (placed.prediction == types.type).mean() > 0.9
    assert list(placed.reason.notna()) == list(placed.prediction.isna()) == list(placed.id == "B000")
    raw = scored.csv("contributions.csv").raw_score
    assert list(raw.isna()) == list(placed.id == "B000")
    if figures[-1] == 2:
        np.testing.assert_allclose(1 / (1 + np.exp(-raw)), placed.probability)


def test_a_new_bank_is_measured_as_if_it_alone_had_joined(ledgerwood):
    frame = banks(43, 4)
    known, new = frame.query("bank < 'B040'"), frame.query("bank >= 'B040'")
    model = ledgerwood("efficiency", known, *FULL).model
    run = ledgerwood("score", model, pd.concat([new, new.query("year == 2018").assign(year=2019)]))
    assert "no frontier after 2018" in run.stderr
    for bank, rows in new.groupby("bank"):
        joined = ledgerwood("efficiency", pd.concat([known, rows]), *FULL).csv("types.csv").set_index("id")
        np.testing.assert_allclose(
            run.csv().groupby("id").first().loc[[bank], FACTORS], joined.loc[[bank], FACTORS], rtol=1e-7
        )
    assert "'npl'" in ledgerwood("score", model, new.drop(columns="npl"), status=2).stderr
    assert "--time" in ledgerwood("score", model, new.drop(columns="year"), status=2).stderr


def test_a_model_of_the_first_format_places_banks_as_it_did(ledgerwood):
    placed = ledgerwood("score", FIXTURES / "bank_types.lw", FIXTURES / "banks.csv").csv()
    expected = pd.read_csv(FIXTURES / "banks.csv")
    assert list(placed.prediction) == list(expected.expected_type)
    np.testing.assert_allclose(placed.probability, expected.expected_probability, rtol=1e-6)
