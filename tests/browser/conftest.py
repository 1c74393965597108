"""Opens pages in the system's Chromium, and fails a test whose page logs an error or asks for anything."""

import os
import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from .odd_names import COLUMN, INDUSTRIES, NAMES


@pytest.fixture(scope="session")
def chromium():
    program = shutil.which("chromium")
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install the packages in environment/debian.txt")
    with sync_playwright() as playwright:
        expect.set_options(timeout=60_000)
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def faults():
    return []


@pytest.fixture(scope="session")
def open_page(chromium, faults):
    context = chromium.new_context(offline=True)

    def open_report(folder, width=1280, address=""):
        url = (folder / "report.html").as_uri()
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 900})
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append("a script ran"), dialog.dismiss()))
        page.on("request", lambda asked: asked.url.startswith((url, "data:", "blob:")) or faults.append(asked.url))
        page.goto(url + address)
        return page

    return open_report


@pytest.fixture(autouse=True)
def browse(open_page, faults):
    pages = []

    def open_for_this_test(*arguments, **options):
        pages.append(open_page(*arguments, **options))
        return pages[-1]

    yield open_for_this_test
    for page in pages:
        page.close()
    found = faults.copy()
    faults.clear()
    assert found == []


@pytest.fixture(scope="session")
def results(ledgerwood):
    """A folder for each kind of report, on simulated accounts with names that would break a careless page."""
    sample = ledgerwood("sample", "--firms", 220, "--years", 9, "--banks", 30).out
    accounts = pd.read_csv(sample / "simulated_accounts.csv", encoding="utf-8-sig")
    lasting = accounts.groupby("firm").year.transform("size") == 9
    odd = dict(zip(accounts.firm[lasting].unique(), NAMES, strict=False))
    accounts = accounts.replace({"firm": odd, "industry": INDUSTRIES})
    accounts[COLUMN] = accounts["Total liabilities"] / accounts["Total assets"] + accounts["Board size"] / 100
    accounts.loc[(accounts.firm == NAMES[0]) & (accounts.year == 2025), "Interest expense"] = 0
    accounts.loc[(accounts.firm == NAMES[0]) & (accounts.year == 2024), "Inventories"] = None
    accounts.to_csv(sample / "simulated_accounts.csv", index=False)
    banks = pd.read_csv(sample / "simulated_banks.csv", encoding="utf-8-sig")
    odd = dict(zip(banks.bank.unique(), (name + " bank" for name in NAMES), strict=False))
    banks.replace({"bank": odd}).to_csv(sample / "simulated_banks.csv", index=False)

    folder = ledgerwood("run", sample / "simulated_project.toml").out
    ledgerwood("inspect", sample / "simulated_accounts.csv", out=folder / "inspect")
    ledgerwood("fraud", sample / "simulated_accounts.csv", "--drop", "failed,misstated", out=folder / "screening")
    return folder
