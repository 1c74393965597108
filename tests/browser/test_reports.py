"""Every report, in a browser."""

import io
import json
import unicodedata

import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from .odd_names import COLUMN, NAMES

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


def number_in(text):
    word = text.split()[0].replace(",", "")
    return float(word.rstrip("%MB")) * {"M": 1e6, "B": 1e9}.get(word[-1], 1)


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


@pytest.fixture(scope="module", params=HEADLINES)
def report(request, open_page, results):
    page = open_page(results / request.param)
    yield request.param, page, summary_of(results / request.param)
    page.close()


def test_a_report_draws_its_charts_and_shows_the_figures_of_its_summary(report):
    name, page, summary = report
    assert_drawn_and_fitting(page)
    assert (page.locator(".chart").count() > 0) == (name not in ("screening", "."))
    assert page.locator("img, .chart a").count() == 0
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


def test_a_report_fits_a_phone(browse, results, report):
    assert_drawn_and_fitting(browse(results / report[0], width=375))


def test_a_report_prints(report):
    name, page, _ = report
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert_drawn_and_fitting(page)
    cut = """tables => tables.filter(table =>
      table.getBoundingClientRect().right > document.body.getBoundingClientRect().right + 1)"""
    # The first rows of a wide file cannot fit any paper.
    assert len(page.locator("table").evaluate_all(cut)) == (1 if name == "inspect" else 0)
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(io.BytesIO(page.pdf(format="A4"))).pages)
    for heading in page.locator("h2").all_text_contents():
        assert heading.replace(" ", "") in unicodedata.normalize("NFKC", printed).replace(" ", "")
    assert_drawn_and_fitting(page)


def test_a_report_holds_what_a_validator_asks_for(report):
    name, page, summary = report
    for data in summary["analyses"].values() if name == "." else [summary["data"]]:
        assert data["digest"] in page.locator("main").text_content()
    if name in ("inspect", "screening", "."):
        return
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


def test_tables_sort_and_search(report):
    name, page, _ = report
    if name == ".":  # test_dossier_page.py has the watchlist
        return
    searchable = page.locator(".grid:has(input):has(th.number)")
    # The valuation's lists are short, and it is searched through its choice of firm.
    grid = table_under(page, "Most overvalued") if name == "value" else searchable.first
    before = rows_of(grid)
    heading = grid.locator("th.number").last
    column = heading.evaluate("heading => heading.cellIndex")
    for reverse in (False, True):
        heading.click()
        numbers = [number_in(row[column]) for row in rows_of(grid) if row[column] not in ("", "n/a")]
        assert numbers == sorted(numbers, reverse=reverse)
    if name == "value":
        page.locator(".picker input").fill(NAMES[0])
        expect(page.locator(".picker h3")).to_have_text(NAMES[0])
        return
    wanted = max(before[3][:2], key=len)
    grid.locator("input").fill(wanted.upper())
    found = rows_of(grid)
    assert sorted(found) == sorted(row for row in before if any(wanted.lower() in cell.lower() for cell in row))
    assert 0 < len(found) < len(before)
    grid.locator("input").clear()


def test_a_chart_shows_a_name_as_it_was_typed(browse, results, ledgerwood):
    accounts = summary_of(results / "distress")["data"]["source"]
    run = ledgerwood(
        "distress", accounts, "--target", "failed", "--learner", "logit", "--derive", "none", "--select", 3
    )
    labels = browse(run.out).locator(".chart .ytick text").all_text_contents()
    assert any(label.rstrip("…").startswith(COLUMN[:32]) for label in labels)
