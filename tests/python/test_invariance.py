"""No analysis depends on the order of rows or columns, the threads, the locale, or a trip through a file."""

import locale
import subprocess
from contextlib import contextmanager
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from banks import banks
from cases import BOOST, LABELS

import ledgerwood as lw

KEYS = {"id": "firm", "time": "year"}
BANKS = {"inputs": ["capital", "staff"], "outputs": ["income"], "bad": ["npl"], "carry": ["deposits"]}
ANALYSES = {
    "ratios": {},
    "distress": {"target": "failed", "drop": ["misstated", "part"], "effort": "quick", "test_from": "2024"},
    "fraud": {"target": "misstated", "drop": ["failed"], "fold": "part", **BOOST},
    "forecast": {"target": "roe", "drop": LABELS, **BOOST},
    "value": {"market_cap": "Market value", "drop": LABELS, "effort": "quick", "skip_return_test": True},
    "efficiency": BANKS,
}


@pytest.fixture(scope="module")
def accounts():
    frame = lw.sample(firms=250, years=6)
    return frame.assign(part=(frame.index % 2).where(frame.year < frame.year.max()))


def bank_panel():
    return banks(40, 4).rename(columns={"bank": "firm"})


@contextmanager
def decimal_commas(folder):
    """A locale of our own, since a machine need have none installed."""
    symbols = "".join(f"<U{code:04X}> \\x{code:02x}\n" for code in range(128))
    (folder / "map").write_text(f"<code_set_name> ANSI_X3.4-1968\nCHARMAP\n{symbols}END CHARMAP\n")
    (folder / "source").write_text('LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n')
    # It exits 1 for the categories that are left out.
    subprocess.run(
        ["localedef", "-c", "-f", folder / "map", "-i", folder / "source", folder / "commas"],
        check=False,
        capture_output=True,
    )
    before = locale.setlocale(locale.LC_NUMERIC)
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("LOCPATH", str(folder))
        locale.setlocale(locale.LC_NUMERIC, "commas")
    try:
        assert locale.localeconv()["decimal_point"] == ","
        yield
    finally:
        locale.setlocale(locale.LC_NUMERIC, before)


def by_key(table):
    return table.drop(columns="row", errors="ignore").set_index(["id", "time"]).sort_index()


@pytest.mark.parametrize("verb", ANALYSES)
def test_an_analysis_is_the_same_however_it_is_run(accounts, tmp_path, verb):
    frame = bank_panel() if verb == "efficiency" else accounts
    analyse = getattr(lw, verb)
    usual = analyse(frame, threads=2, out=tmp_path / "usual", **KEYS, **ANALYSES[verb])
    frame.sample(frac=1, random_state=0).iloc[:, ::-1].to_csv(tmp_path / "shuffled.csv", index=False)
    with decimal_commas(tmp_path):
        other = analyse(tmp_path / "shuffled.csv", threads=1, out=tmp_path / "other", **KEYS, **ANALYSES[verb])
        written = pd.read_csv(tmp_path / f"other/{other.tables[0]}.csv", float_precision="round_trip")
    expected = by_key(usual.predictions)
    pd.testing.assert_frame_equal(by_key(other.predictions), expected, check_exact=True)
    numbers = expected.select_dtypes(float).columns
    np.testing.assert_array_equal(by_key(written)[numbers], expected[numbers])
    assert other.summary.get("metrics") == usual.summary.get("metrics")
    if verb == "ratios":
        return
    scored = by_key(lw.load(tmp_path / "other").score(frame, out=tmp_path / "other").predictions)
    pd.testing.assert_frame_equal(scored, by_key(usual.model.score(frame).predictions), check_exact=True)
    assert (tmp_path / "other/model.lw").exists()
    if verb in ("fraud", "forecast"):
        # Rows with no outcome yet were scored by the model itself, before it was saved.
        live = expected.query("actual.isna() and time == time.max()").prediction
        assert len(live) > 50
        np.testing.assert_allclose(scored.prediction[live.index], live, rtol=1e-12)


def test_decimals_in_arrow_ignore_the_locale(tmp_path):
    with decimal_commas(tmp_path):
        assert lw.inspect(pa.table({"a": [Decimal("1234.50"), Decimal("-0.25")]})).table.a.tolist() == [1234.5, -0.25]


@pytest.mark.parametrize("unit", [7.3, 1e6])
def test_ratios_and_efficiency_ignore_the_currency_unit(accounts, unit):
    def in_unit(frame, keys):
        return frame.assign(**{name: frame[name] / unit for name in frame.select_dtypes("number").drop(columns=keys)})

    usual = lw.ratios(accounts).ratios.select_dtypes(float)
    other = lw.ratios(in_unit(accounts, ["year", "Board size", *LABELS]), unit=unit).ratios[usual.columns]
    # Sizes are in the file's own unit.
    other[["log_assets", "log_sales", "log_book_equity", "log_debt"]] += np.log(unit)
    pd.testing.assert_frame_equal(other, usual, rtol=1e-7, atol=1e-9)
    usual, other = (lw.efficiency(frame, **KEYS, **BANKS) for frame in (bank_panel(), in_unit(bank_panel(), ["year"])))
    np.testing.assert_allclose(other.scores.score, usual.scores.score, atol=1e-8)
    pd.testing.assert_frame_equal(other.productivity, usual.productivity, rtol=1e-7)
