"""Rebuilds docs/report.png and docs/desk.png from the examples, with the default models and Chromium.

python benchmarks/screenshot.py
"""

import os
from pathlib import Path

from desk import open_page, serving
from playwright.sync_api import expect

from claimgraph import Checker
from claimgraph.reports.html import render_report


def main() -> None:
    os.chdir(Path(__file__).resolve().parent.parent)
    report = Checker.from_sources("examples/sources").check(Path("examples/article.md"))
    with open_page(1280, 778) as page:
        page.set_content(render_report(report))
        page.screenshot(path="docs/report.png")
    with serving() as url, open_page(1440, 960) as page:
        page.goto(url)
        page.get_by_label("Choose a file to check").set_input_files("examples/desk/article.md")
        page.get_by_label("Add files").set_input_files(sorted(Path("examples/desk/sources").iterdir()))
        page.locator("#check").click()
        expect(page.locator("#status")).to_contain_text("claims checked", timeout=60_000)
        page.locator("#text a").filter(has_text="45%").click()
        page.get_by_role("button", name="Wrong", exact=True).click()
        page.locator("#text a").filter(has_text="£4.2").click()
        expect(page.locator("#excerpt rect").first).to_be_in_viewport()
        page.screenshot(path="docs/desk.png", clip={"x": 0, "y": 0, "width": 1440, "height": 906})


if __name__ == "__main__":
    main()
