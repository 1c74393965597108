"""The dossier, as an analyst uses it."""

from urllib.parse import quote

import pandas as pd
from firms import QUICK, cross_section
from playwright.sync_api import expect

from .odd_names import INDUSTRIES, NAMES
from .test_reports import assert_drawn_and_fitting, shows, summary_of


def read(path):
    table = pd.read_csv(path, encoding="utf-8-sig")
    return table.assign(id=table.id.str.removeprefix("'"))


def listed(page):
    return page.locator("#watchlist tbody a").all_text_contents()


def open_firm(browse, results, name, **options):
    page = browse(results, address="#firm=" + quote(name, safe=""), **options)
    expect(page.locator("article h1")).to_have_text(name)
    return page


def cell(page, title, year):
    row = page.locator("article tr", has=page.locator("td:first-child", has_text=title)).first
    years = row.locator("xpath=ancestor::table//th").all_text_contents()
    return row.locator("td").nth(years.index(str(year))).locator("button")


def lines_in(panel):
    return panel.locator("summary").evaluate_all(
        'all => all.map(one => ["code", "small", "b"].map(tag => one.querySelector(tag).textContent))'
    )


def test_the_watchlist_sorts_filters_and_searches(browse, results):
    page, table = browse(results), read(results / "watchlist.csv")
    current = table[table.current == 1]
    assert listed(page) == current.id.head(25).tolist()
    page.get_by_role("button", name="Next").click()
    assert listed(page) == current.id.iloc[25:50].tolist()
    for ascending in (False, True):
        page.locator("#watchlist th", has_text="Fraud risk").click()
        assert listed(page)[:5] == current.sort_values("fraud_prediction", ascending=ascending).id.head(5).tolist()
    page.get_by_label("Industry").select_option(INDUSTRIES["Energy"])
    page.get_by_label("Warning").select_option(label="Failure risk above 4.8%")
    chosen = current[(current.industry == INDUSTRIES["Energy"]) & (current.distress_prediction > 1 / 21)]
    assert 0 < len(chosen) <= 25
    assert set(listed(page)) == set(chosen.id)
    page.get_by_label("Industry").select_option("")
    page.get_by_label("Warning").select_option("")
    page.get_by_label("Include firms").check()
    expect(page.get_by_role("status")).to_have_text(f"1 to 25 of {len(table)}")
    page.get_by_label("Search firms").fill("三峡 (集团)")
    assert listed(page) == [NAMES[3], NAMES[3] + " bank"] or listed(page) == [NAMES[3] + " bank", NAMES[3]]
    page.get_by_role("link", name=NAMES[3], exact=True).click()
    expect(page.locator("article h1")).to_have_text(NAMES[3])
    page.go_back()
    expect(page.get_by_label("Search firms")).to_have_value("三峡 (集团)")


def test_a_firm_with_an_odd_name_has_a_page_that_fits_a_phone(browse, results):
    page = browse(results, width=375)
    for name in [*NAMES, NAMES[0] + " bank"]:
        page.get_by_label("Search firms").fill(name)
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator("article h1")).to_have_text(name)
        assert_drawn_and_fitting(page)
        assert page.locator("article .chart").count() == (1 if name.endswith("bank") else 10)
        page.locator("article .headlines button").first.click()
        expect(page.locator("dialog header")).to_contain_text(name)
        assert page.locator("img").count() == 0
        page.go_back()


def test_a_firm_shows_what_each_analysis_wrote(browse, results):
    page = open_firm(browse, results, NAMES[1])
    for folder, title in [("distress", "Failure risk"), ("fraud", "Fraud risk"), ("forecast", "ROE in 12 months")]:
        row = read(results / folder / "predictions.csv").set_index(["id", "time"]).loc[NAMES[1], 2025]
        assert shows(cell(page, title, 2025).text_content(), row.prediction)
        cell(page, title, 2025).click()
        expect(page.locator("dialog")).to_contain_text(row.reason_1)
        page.keyboard.press("Escape")
    expect(page.locator("article .headlines")).to_contain_text(f"{row.lower:.1%} to {row.upper:.1%}")
    value = read(results / "value/predictions.csv").set_index(["id", "time"]).loc[NAMES[1], 2025]
    assert shows(cell(page, "Price over fair value", 2025).text_content(), value.actual / value.prediction - 1)
    peers = read(results / "value/peers.csv")
    links = page.locator("section:has(h2:text('Fair value')) td a").all_text_contents()
    assert links == peers[peers.id == NAMES[1]].peer_id.str.removeprefix("'").tolist()

    ratios = read(results / "ratios/ratios.csv")
    own = ratios[ratios.id == NAMES[1]].set_index("time")
    assert shows(cell(page, "Altman Z (1968)", 2022).text_content(), float(f"{own.altman_z[2022]:.4g}"))
    median = ratios[(ratios.industry == own.industry[2025]) & (ratios.time == 2025)].current_ratio.median()
    assert shows(cell(page, "Current ratio", "Median").text_content(), median)


def test_a_number_opens_to_its_formula_and_lines_and_a_gap_to_its_reason(browse, results):
    accounts = pd.read_csv(summary_of(results / "ratios")["data"]["source"]).set_index(["firm", "year"]).loc[NAMES[0]]
    page = open_firm(browse, results, NAMES[0])
    panel = page.locator("dialog")
    cell(page, "Return on equity", 2023).click()
    expect(panel).to_contain_text("roe = ni / avg(seq)")
    for item, column, year in [
        ("ni", "Net income", 2023),
        ("seq", "Total equity", 2023),
        ("seq", "Total equity", 2022),
    ]:
        assert [item, str(year), f"{accounts[column][year]:,.0f}"] in lines_in(panel)
    for title, year, reason in [
        ("Interest cover", 2025, "Its denominator is zero."),
        ("Quick ratio", 2024, "It is blank in the data."),
        ("Sales growth", 2017, "no row for the earlier period"),
    ]:
        page.keyboard.press("Escape")
        expect(cell(page, title, year)).to_have_text("n/a")
        cell(page, title, year).click()
        expect(panel.locator(".why", has_text=reason).first).to_be_visible()
    page.keyboard.press("Escape")
    opens_all = """buttons => buttons.filter(button => {
      button.click();
      const said = document.querySelector("dialog").textContent;
      return /undefined|NaN|null|does not hold|does not say/.test(said) || !document.querySelector("dialog p");
    }).map(button => button.closest("tr, li").textContent)"""
    assert page.locator("article section .opens").evaluate_all(opens_all) == []


def test_a_gap_on_the_watchlist_opens_to_its_reason(browse, results):
    page = browse(results)
    page.get_by_label("Search firms").fill("__proto__ bank")
    page.locator("#watchlist .gap").first.click()
    expect(page.locator("dialog")).to_contain_text("simulated_accounts.csv have no row of this firm")


def test_rows_without_firms_or_periods_have_pages(browse, ledgerwood):
    fit = ledgerwood("distress", cross_section(), "--target", "y", *QUICK)
    page = browse(ledgerwood("dossier", fit.out).out)
    riskiest = fit.csv("review.csv").iloc[0]
    page.get_by_role("link", name=f"Row {riskiest.row}", exact=True).click()
    expect(page.locator("article li").first).to_have_text(riskiest.reason_1)
