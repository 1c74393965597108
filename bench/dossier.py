"""The demo from start to end, and the dossier of many firms in Chromium: `./run bench dossier [FIRMS...]`."""

import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from bench.tables import ROOT
from bench.timing import print_row

# Each is timed to the frame after its result is in the page.
STEPS = {
    "Sort": "document.querySelectorAll('#watchlist th')[3 + turn].click()",
    "Search": "Object.assign(watchlist.search, { value: `simulated ${turn}` }).oninput()",
    "Open a firm": "location.hash = firmAddress(index.order[9 * turn]);"
    " await until(() => document.title === firmTitle(index.order[9 * turn]))",
    "With its charts": "location.hash = firmAddress(index.order[9 * turn + 1]);"
    " await until(() => document.title === firmTitle(index.order[9 * turn + 1]) && drawn())",
}
TIMER = """async turn => {
  const frame = () => new Promise(done => requestAnimationFrame(() => setTimeout(done)));
  const until = async ready => { while (!ready()) await new Promise(done => setTimeout(done, 1)); };
  const drawn = () => !document.querySelector("article .chart:not(.js-plotly-plot)");
  await until(drawn);
  await frame();
  const start = performance.now();
  STEP;
  await frame();
  return performance.now() - start;
}"""


def seconds_for(*arguments: object) -> float:
    start = time.perf_counter()
    subprocess.run([ROOT / "build/bin/ledgerwood", *map(str, arguments), "--quiet"], check=True)
    return time.perf_counter() - start


def page_times(page: Page, folder: Path) -> list[str]:
    start = time.perf_counter()
    page.goto((folder / "report.html").as_uri(), wait_until="commit")
    page.wait_for_selector("#watchlist tbody a")
    listed = time.perf_counter() - start
    page.wait_for_load_state()
    times = [1000 * listed, 1000 * (time.perf_counter() - start)]
    for step in STEPS.values():
        times.append(statistics.median(page.evaluate(TIMER.replace("STEP", step), turn) for turn in range(5)))
    return [f"{milliseconds:,.0f} ms" for milliseconds in times]


def main(argv: list[str]) -> None:
    print_row("Current firms", "`run`", "`dossier`", "Page", "Watchlist shown", "Loaded", *STEPS, header=True)
    for firms in map(int, argv or ["1000", "10000"]):
        with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
            folder = Path(name)
            whole = seconds_for("sample", "--firms", firms, "--out", folder)
            whole += seconds_for("run", folder / "simulated_project.toml", "--out", folder / "results")
            joining = seconds_for("dossier", folder / "results", "--out", folder / "dossier")
            size = (folder / "dossier/report.html").stat().st_size / 1e6
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            times = page_times(page, folder / "dossier")
            print_row(f"{firms:,}", f"{whole:.1f} s", f"{joining:.1f} s", f"{size:.0f} MB", *times)
