"""Times the desk in Chromium: reading the sources, the first verdict, the whole check, and checking after an edit.

python benchmarks/desk.py ARTICLE FOLDER
"""

import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

EDITS = 5
_WATCH = """
window.longest = 0;
new PerformanceObserver((tasks) => tasks.getEntries().forEach((task) => (longest = Math.max(longest, task.duration))))
  .observe({ type: "longtask" });
"""


@contextmanager
def serving() -> Iterator[str]:
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "claimgraph", "serve", "--port", "0", "--reviews", folder]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                yield re.search(r"http://\S+", next(line for line in server.stderr if line.startswith("Ready")))[0]
            finally:
                server.terminate()


@contextmanager
def open_page(width: int, height: int) -> Iterator[Page]:
    if (chromium := shutil.which("chromium")) is None:
        sys.exit("Chromium was not found. Put it on PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-lcd-text", "--disable-gpu"])
        yield browser.new_page(viewport={"width": width, "height": height})


def waited(page: Page, selector: str) -> float:
    start = time.perf_counter()
    while not page.evaluate("selector => Boolean(document.querySelector(selector))", selector):
        time.sleep(0.05)
    return time.perf_counter() - start


def main() -> None:
    article, folder = sys.argv[1:]
    with serving() as url, open_page(1440, 900) as page:
        page.add_init_script(_WATCH)
        page.goto(url)
        start = time.perf_counter()
        page.get_by_label("Choose a file to check").set_input_files(article)
        print(f"The text is cut into sentences in {waited(page, '#text a'):.1f} s")
        page.get_by_label("Add a folder").set_input_files(folder)
        page.locator("#check").click()
        while "waiting" in (count := page.locator("#source-count").text_content()) or page.locator("#stop").is_hidden():
            time.sleep(0.05)
        print(f"{count}, after {time.perf_counter() - start:.1f} s")
        start = time.perf_counter()
        print(f"The first verdict comes {waited(page, '#text a:not(.due, .skipped)'):.1f} s after that")
        decisions = []
        for mark in page.locator("#text a").all()[:10]:
            mark.click()
            page.keyboard.press("2")
            decisions.append(waited(page, "#text [aria-current] .yours"))
        print(f"A decision during the check: median {statistics.median(decisions):.2f} s, most {max(decisions):.2f} s")
        waited(page, "#progress[hidden]")
        whole = time.perf_counter() - start
        print(f"{page.locator('#status').text_content()} In all: {whole:.1f} s")
        claims, again = page.locator("#text a:not(.skipped)").all(), []
        for mark in claims[len(claims) // (2 * EDITS) :: len(claims) // EDITS][:EDITS]:
            mark.click()
            page.keyboard.press("e")
            page.locator("#wording").fill("In fact, " + page.locator("#wording").input_value())
            page.keyboard.press("Enter")
            again.append(waited(page, "#editor[hidden]") + waited(page, "#progress[hidden]"))
        print(f"After an edit: median {statistics.median(again):.1f} s, most {max(again) / whole:.1%} of that")
        print(f"The page's longest task: {page.evaluate('longest'):.0f} ms")


if __name__ == "__main__":
    main()
