"""Rebuilds docs/report.png from the example article, with the default models and Chromium.

python benchmarks/screenshot.py [CHROMIUM]
"""

import os
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from claimgraph import Checker
from claimgraph.reports.html import render_report

PICTURE = Path("docs/report.png")


def main() -> None:
    chromium = shutil.which(sys.argv[1] if sys.argv[1:] else "chromium")
    if chromium is None:
        sys.exit("Chromium was not found. Put it on PATH, or give its path.")
    os.chdir(Path(__file__).resolve().parent.parent)
    report = Checker.from_sources("examples/sources").check(Path("examples/article.md"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text"])
        page = browser.new_page(viewport={"width": 1280, "height": 778})
        page.set_content(render_report(report))
        page.screenshot(path=PICTURE)
    print(f"{PICTURE}: {PICTURE.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()
