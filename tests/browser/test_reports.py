"""Every report, in a browser."""

import io
import json

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from .odd_names import COLUMN

MODELS = ["distress", "fraud", "forecast", "value"]
RISK = {
    "AUC": "metrics/auc",
    "Average precision": "metrics/average_precision",
    "Mean probability": "metrics/mean_probability",
}
# Each report's headlines, and where summary.json has them. "." is the dossier.
HEADLINES = {
    "distress": RISK | {"Share of failures caught": "metrics/recall"},
    "fraud": RISK | {"Share of misstatements caught": "metrics/recall"},
    "forecast": {
        "Mean miss": "metrics/clipped/mean_absolute_error",
        "Median miss": "metrics/clipped/median_absolute_error",
        "R², held out": "metrics/clipped/r_squared",
        "Within interval": "metrics/coverage",
    },
    "value": {
        "Median error": "metrics/median_absolute_error",
        "Within 15% of the market": "metrics/within_15_percent",
        "Within interval": "metrics/coverage",
        "Cheapest fifth less dearest": "returns/equal_weighted/top_minus_bottom/mean",
    },
    "efficiency": {"On the frontier": "metrics/on_frontier", "Median score": "metrics/median_score"},
    "inspect": {"Rows": "data/rows_read", "Firms": "data/firms"},
    "screening": {},
    ".": {
        "Current firms": "metrics/current_firms",
        "Failure risk above 4.8%": "analyses/distress/warned",
        "A loss is forecast": "analyses/forecast/warned",
    },
}
CHART_SIZES = """charts => charts.map(chart => [
  chart.querySelector("svg").getBoundingClientRect().width, chart.offsetWidth,
  chart.querySelectorAll(".trace path, .hm image").length])"""


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())


def shows(text, value):
    """Whether the text's leading number is the value, rounded to the digits shown."""
    word = text.split()[0].replace(",", "")
    digits = word.rstrip("%")
    return abs(float(digits) - value * (100 if word.endswith("%") else 1)) <= 0.50001 / 10 ** len(
        digits.partition(".")[2]
    )


def assert_drawn_and_fitting(page):
    expect(page.locator(".chart:not(:has(svg))")).to_have_count(0)
    for width, room, marks in page.locator(".chart").evaluate_all(CHART_SIZES):
        assert marks > 0
        assert 200 < width <= room + 1
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def table_under(page, caption):
    return page.locator(".grid", has=page.locator(".caption", has_text=caption)).first


def rows_of(grid):
    return grid.locator("tbody tr:visible").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


@pytest.mark.parametrize("name", HEADLINES)
def test_a_report_draws_its_charts_and_shows_the_figures_of_its_summary(browse, results, name):
    page, summary = browse(results / name), summary_of(results / name)
    assert_drawn_and_fitting(page)
    assert (page.locator(".chart").count() > 0) == (name not in ("screening", "."))
    assert page.locator("img, .chart a, .chart tspan[style*=bold]").count() == 0
    shown = dict(
        page.locator(".headlines > div").evaluate_all(
            "all => all.map(one => [...one.childNodes].slice(0, 2).map(part => part.textContent))"
        )
    )
    for label, path in HEADLINES[name].items():
        value = summary
        for key in path.split("/"):
            value = value[key]
        assert shows(shown[label], value), (label, shown[label], value)
    if name != "inspect":
        assert page.locator(".verdict p").all_text_contents() == summary["verdict"]
    assert page.locator("pre").last.text_content() == summary["command"]
    untitled = """charts => charts.filter(chart => ["xaxis", "yaxis"].some(axis => {
      const { type, ticktext, title, visible } = chart._fullLayout[axis];
      return ["linear", "log"].includes(type) && visible && !ticktext && !chart.layout[axis].title?.text;
    })).map(chart => chart.previousElementSibling.textContent)"""
    assert page.locator(".chart").evaluate_all(untitled) == []


@pytest.mark.parametrize("name", HEADLINES)
def test_a_report_fits_a_phone_and_prints(browse, results, name):
    page = browse(results / name, width=375)
    assert_drawn_and_fitting(page)
    page.set_viewport_size({"width": 1280, "height": 900})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert_drawn_and_fitting(page)
    cut = """tables => tables.filter(table =>
      table.getBoundingClientRect().right > document.body.getBoundingClientRect().right + 1)"""
    # The first rows of a wide file cannot fit any paper.
    assert len(page.locator("table").evaluate_all(cut)) == (1 if name == "inspect" else 0)
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)
    for heading in page.locator("h2").all_text_contents():
        assert heading.replace(" ", "") in printed.replace(" ", "").replace("ﬁ", "fi").replace("ﬂ", "fl").replace(
            "ﬀ", "ff"
        )


@pytest.mark.parametrize("name", [*MODELS, "efficiency"])
def test_a_report_holds_what_a_validator_asks_for(browse, results, name):
    page, summary = browse(results / name), summary_of(results / name)
    headings = page.locator("h2").all_text_contents()
    assert headings[-3:] == ["Data and method", "Limits", "Reproduce"]
    facts = dict(rows_of(table_under(page, "The data")))
    assert facts["Digest of the table as read"] == summary["data"]["digest"]
    assert shows(facts["Rows read"], summary["data"]["rows_read"])
    if name == "efficiency":
        return
    assert {"By period and kind of firm", "Stability"} <= set(headings)
    industries = summary["segments"]["industry"]
    assert {row[0]: int(row[1].replace(",", "")) for row in rows_of(table_under(page, "By industry"))} == {
        industry: figures["rows"] for industry, figures in industries.items()
    }
    drift = rows_of(table_under(page, "Population stability"))
    assert drift
    assert all(shows(row[2], summary["stability"][row[0]]["prediction_psi"]) for row in drift)


@pytest.mark.parametrize("name", [name for name in HEADLINES if name != "."])
def test_tables_sort_and_search(browse, results, name):
    grid = browse(results / name).locator(".grid:has(input):has(th.number)").first
    before = rows_of(grid)
    heading = grid.locator("th.number").last
    column = heading.evaluate("heading => heading.cellIndex")
    for reverse in (False, True):
        heading.click()
        numbers = [
            float(row[column].split()[0].replace(",", "").rstrip("%"))
            for row in rows_of(grid)
            if row[column] not in ("", "n/a")
        ]
        assert numbers == sorted(numbers, reverse=reverse)
    wanted = max(before[3][:2], key=len)
    grid.locator("input").fill(wanted.upper())
    found = rows_of(grid)
    assert sorted(found) == sorted(row for row in before if any(wanted.lower() in cell.lower() for cell in row))
    assert 0 < len(found) < len(before)


def test_a_chart_shows_a_name_as_it_was_typed(browse, results, ledgerwood):
    accounts = summary_of(results / "distress")["data"]["source"]
    run = ledgerwood(
        "distress", accounts, "--target", "failed", "--learner", "logit", "--derive", "none", "--select", 3
    )
    labels = browse(run.out).locator(".chart .ytick text").all_text_contents()
    assert any(label.rstrip("…").startswith(COLUMN[:32]) for label in labels)
