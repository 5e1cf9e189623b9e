"""The web page and the API docs, in Chromium."""

import json

import pytest
from browser import PHONE, browser, open_page, page, scrolls_sideways  # noqa: F401
from playwright.sync_api import expect
from server.running import PATIENCE, wait_for
from support import MILL, write_files

from claimgraph import Checker

# ruff: noqa: F811

CLAIM = "The Venn mill opened in 1902."
TEXT = f"{CLAIM} It closed in 1975."
MARKUP = "<b>bold</b> <script>alert(1)</script> <img src=x onerror=alert(1)> [red] &amp;"


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=1000 * PATIENCE)
    yield
    expect.set_options(timeout=None)


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def start(page, url, text=TEXT, evidence=MILL):
    page.goto(url)
    page.get_by_label("Text to check").fill(text)
    page.get_by_label("Evidence", exact=True).fill(evidence)


def press_check(page):
    page.get_by_role("button", name="Check", exact=True).click()


def check(page):
    press_check(page)
    expect(page.locator("#status")).to_have_text("Done.")


def drop(page, selector, *paths):
    box, session = page.locator(selector).bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 40, "y": box["y"] + 90, "data": data})


def stays_at_home(page, url):
    return all(requested.startswith((f"{url}/", "blob:")) for requested in page.requested)


@pytest.mark.models
def test_a_pasted_text_gets_verdicts_with_their_evidence(serve, page):
    served = serve(Checker())
    start(page, served.url)
    check(page)
    expect(page.locator(".summary h2")).to_contain_text("1 of 2 claims")
    page.locator("a.mark.supported").click()
    expect(page.locator(".verdict.open .cited").first).to_have_text(CLAIM)
    page.locator("a.mark.refuted").click()
    expect(page.locator(".verdict.open h3")).to_contain_text("Refuted by these sources")
    expect(page.locator(".verdict.open .difference mark")).to_have_text(["1975", "1950"])
    assert stays_at_home(page, served.url)


@pytest.mark.models
def test_an_uploaded_text_is_checked_against_uploaded_sources(serve, page):
    page.goto(serve(Checker()).url)
    page.get_by_label("File to check", exact=True).set_input_files(file("draft.md", TEXT))
    page.get_by_label("Add source files").set_input_files([file("mill.txt", MILL), file("scan.pdf", "%PDF-1.4")])
    check(page)
    expect(page.locator(".verdict.open.refuted .place").first).to_contain_text("mill.txt")
    expect(page.get_by_label("Could not be read")).to_contain_text("scan.pdf")


def test_files_and_folders_can_be_dropped_and_removed(tiny, page, tmp_path):
    files = {"draft.md": CLAIM, "docs/a.txt": "Unwanted mill.", "docs/old/mill.txt": MILL, "docs/.hidden": "Mill."}
    write_files(tmp_path, files)
    page.goto(tiny.url)
    drop(page, "#text-pane", tmp_path / "draft.md")
    drop(page, "#evidence-pane", tmp_path / "docs")
    expect(page.locator(".files bdi")).to_have_text(["draft.md", "a.txt", "mill.txt"])
    page.get_by_label("Remove a.txt").click()
    check(page)
    expect(page.locator(".report .text")).to_have_text(CLAIM)
    assert set(page.locator(".place bdi").all_text_contents()) == {"mill.txt"}


def test_the_server_s_sources_are_offered_and_can_be_left_out(serve, tiny, tiny_settings, page, tmp_path):
    served = serve(Checker.from_sources(write_files(tmp_path, {"mill.txt": MILL}), settings=tiny_settings))
    start(page, served.url, evidence="")
    check(page)
    expect(page.locator("#result")).to_contain_text("mill.txt")
    expect(page.get_by_label("Wikipedia")).to_be_hidden()
    page.get_by_label("This server's sources").uncheck()
    press_check(page)
    expect(page.get_by_role("alert")).to_contain_text("no evidence")
    page.get_by_label("Evidence", exact=True).fill(MILL)
    check(page)
    expect(page.locator("#result")).not_to_contain_text("mill.txt")


def test_verdicts_arrive_one_by_one_and_stop_ends_the_work(serve, page):
    served = serve()
    served.turnstile.shut(allow=1)
    start(page, served.url, " ".join(f"The Venn mill employed {number} people." for number in range(2, 42)))
    press_check(page)
    wait_for(lambda: len(served.turnstile.batches) == 2)
    done = len(served.turnstile.batches[0])
    expect(page.locator("#status")).to_have_text(f"{done} of 40 checked…")
    expect(page.locator("a.mark.pending")).to_have_count(40 - done)
    page.locator("#claim-1").click()
    expect(page.locator(".verdict.open .cited").first).to_be_visible()

    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".summary h2")).to_have_text(f"Stopped early: {40 - done} claims were not checked.")
    expect(page.get_by_role("alert")).to_be_hidden()
    wait_for(lambda: served.requests() == 0)


def test_an_error_is_shown_and_the_next_check_clears_it(serve, page):
    served = serve()
    start(page, served.url, "", "")
    press_check(page)
    expect(page.get_by_role("alert")).to_contain_text("There is no text")
    page.get_by_label("Text to check").fill(CLAIM)
    page.get_by_label("Add source files").set_input_files(file("<b>scan.pdf", "%PDF-1.4"))
    press_check(page)
    expect(page.get_by_role("alert")).to_contain_text("<b>scan.pdf is damaged")
    page.get_by_label("Evidence", exact=True).fill(MILL)
    check(page)
    expect(page.get_by_role("alert")).to_be_hidden()

    page.context.set_offline(True)
    press_check(page)
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
    expect(page.locator(".report")).to_have_count(0)


def test_markup_is_shown_as_typed(tiny, page):
    claim, name = f"The mill has {MARKUP[:38]}on it.", "<b><img src=x onerror=alert(1)>[red].txt"
    start(page, tiny.url, f"{claim}\n\nIs it {MARKUP}?", f"The mill has {MARKUP} in it.")
    page.get_by_label("Add source files").set_input_files(file(name, MILL))
    check(page)
    expect(page.locator(".files bdi")).to_have_text(name)
    expect(page.locator(".report .text")).to_have_text(f"{claim} Is it {MARKUP}?")
    expect(page.locator(".verdict.open .evidence").filter(has_text=MARKUP)).to_have_count(1)
    expect(page.locator(".verdict.open")).to_contain_text(name)
    expect(page.locator("main :is(img, script, .text b, .wording b, .cited b, .place b, .files b)")).to_have_count(0)


def test_the_page_asks_for_the_token(serve, page):
    start(page, serve(token="0123456789abcdef").url)
    press_check(page)
    expect(page.get_by_role("alert")).to_contain_text("needs its token")
    page.get_by_label("This server's token").fill("wrong")
    press_check(page)
    expect(page.get_by_role("alert")).to_contain_text("The token is wrong")
    page.get_by_label("This server's token").fill("0123456789abcdef")
    check(page)


def test_the_report_can_be_saved_in_each_format(tiny, page):
    start(page, tiny.url)
    check(page)
    saved = {}
    for link in page.locator("#downloads a").all():
        with page.expect_download() as download:
            link.click()
        saved[download.value.suggested_filename] = download.value.path().read_text(encoding="utf-8")
    assert list(saved) == ["report.html", "report.csv", "report.json", "report.jsonld"]
    assert json.loads(saved["report.json"])["text"] == TEXT
    assert saved["report.html"].startswith("<!doctype html>")
    assert CLAIM in saved["report.csv"]


def test_the_page_and_the_docs_fit_a_phone_and_ask_nothing_of_the_network(tiny, open_page):
    page = open_page(**PHONE)
    start(page, tiny.url)
    page.get_by_label("Add source files").set_input_files(file("long" * 40 + ".txt", MILL))
    check(page)
    page.locator("#claim-1").tap()
    expect(page.locator(".verdict.open h3")).to_be_in_viewport()
    assert not scrolls_sideways(page)

    page.goto(f"{tiny.url}/docs")
    expect(page.locator("h2 code")).to_have_text(
        ["POST /api/verify", "POST /api/check", "GET /api/health", "GET /api/info"]
    )
    expect(page.locator("#Evidence")).to_contain_text("The source's own words.")
    assert "<code>" not in page.locator("main").inner_text()
    assert not scrolls_sideways(page)
    assert stays_at_home(page, tiny.url)
