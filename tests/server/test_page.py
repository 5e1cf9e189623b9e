"""The desk and the API docs, in a browser."""

import json
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from browser import PHONE, browser, open_page, page, scrolls_sideways  # noqa: F401
from playwright.sync_api import expect
from server.running import PATIENCE, wait_for
from support import MILL, write_files

from claimgraph import Checker

# ruff: noqa: F811

CLAIM = "The Venn mill opened in 1902."
TEXT = f"{CLAIM} It closed in 1975."
MARKUP = "<b>bold</b> <script>alert(1)</script> <img src=x onerror=alert(1)> [red] &amp;"
EXAMPLE = Path(__file__).parents[2] / "examples/desk"


@pytest.fixture(autouse=True)
def patience():
    expect.set_options(timeout=1000 * PATIENCE)
    yield
    expect.set_options(timeout=None)


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def start(page, url, text=TEXT, evidence=MILL):
    page.goto(url)
    page.get_by_label("Text to check").fill(text)
    page.get_by_label("Pasted evidence").fill(evidence)


def check(page):
    press(page, "Check")
    checked(page)


def checked(page):
    expect(page.locator("#status")).to_contain_text(" checked.")
    saved(page)


def saved(page):
    expect(page.locator("#saved")).to_have_text("Saved")


def choose(page, words):
    page.locator("#text a").filter(has_text=words).click()


def needs_chromium(page):
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("A stock Firefox cannot be made to drop files, or to report a download.")


def drop(page, selector, *paths):
    needs_chromium(page)
    box, session = page.locator(selector).bounding_box(), page.context.new_cdp_session(page)
    data = {"items": [], "files": list(map(str, paths)), "dragOperationsMask": 1}
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": box["x"] + 40, "y": box["y"] + 20, "data": data})


def stays_at_home(page, url):
    return all(requested.startswith((f"{url}/", "blob:", "data:")) for requested in page.requested)


def serious_findings(page):
    found = Axe().run(page).response["violations"]
    serious = (own for own in found if own["impact"] in ("serious", "critical"))
    return [(own["id"], [node["target"] for node in own["nodes"]]) for own in serious]


def open_example(page, url):
    page.goto(url)
    page.get_by_label("Choose a file to check").set_input_files(EXAMPLE / "article.md")
    page.get_by_label("Add files").set_input_files(sorted((EXAMPLE / "sources").iterdir()))
    expect(page.locator("#source-count")).to_have_text("3 files: 3 read")
    check(page)


@pytest.mark.models
def test_the_example_is_reviewed_by_keyboard_alone(serve, page):
    open_example(page, url := serve(Checker()).url)
    kinds = ["Refuted", "Refuted", "Wrong citation", "Partly backed", "Nothing found"]
    page.get_by_role("radio", name="All").check()
    page.get_by_role("radio", name="To review").check()
    expect(page.locator("#queue .kind")).to_have_text(kinds)
    expect(page.locator("#text a.refuted mark")).to_have_text(["45%", "£4.2 million"])
    expect(page.locator("#excerpt mark")).to_have_text(["400,000", "520,000"])
    page.keyboard.press("j")
    expect(page.locator("#excerpt rect").first).to_be_in_viewport()
    page.keyboard.press("2")
    expect(page.locator("#text .yours")).to_have_text("You: wrong")
    page.keyboard.press("Tab")
    expect(page.locator("#queue [aria-current]")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#corrections button")).to_be_visible()
    while "Change" not in page.evaluate("document.activeElement.closest('button')?.textContent ?? ''"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#text a.supported[aria-current]")).to_contain_text("cost £2.4 million")
    expect(page.locator("#text .yours")).to_have_text("Lapsed: wrong")
    page.keyboard.press("s")
    page.keyboard.type("grant\n")
    expect(page.locator("#hits li").first).to_contain_text("A grant")
    for key in ("Tab", "Tab", "Tab", "Enter", "n"):
        page.keyboard.press(key)
    page.keyboard.type("See 1 and 2.")
    expect(page.locator("#attached")).to_contain_text("A grant from the county")
    page.keyboard.press("Escape")
    expect(page.locator("#queue [aria-current]")).to_be_focused()
    saved(page)
    page.reload()
    expect(page.get_by_label("Your note")).to_have_value("See 1 and 2.")
    expect(page.locator("#lapsed")).to_contain_text("when it read “The Marigold cost £4.2 million")
    assert stays_at_home(page, url)


@pytest.mark.models
@pytest.mark.parametrize("options", [{}, {**PHONE, "color_scheme": "dark"}], ids=["wide", "dark phone"])
def test_each_state_is_accessible_and_fits(serve, open_page, options):
    page, url = open_page(**options), serve(Checker()).url
    page.goto(url)
    assert not serious_findings(page)
    open_example(page, url)
    for words, shown in (("45%", "table"), ("£4.2", "img"), ("frozen", "mark")):
        choose(page, words)
        press(page, "Wrong")
        expect(page.locator(f"#excerpt {shown}").first).to_be_visible()
        assert not serious_findings(page)
        assert not scrolls_sideways(page)
        page.keyboard.press("Escape")
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    expect(page.locator("#queue .printed").first).to_contain_text("= 30%")
    expect(page.locator("#queue .yours")).to_have_count(3)


def test_typing_survives_a_reload_and_back_and_a_review_can_be_renamed_and_deleted(serve, page, tmp_path):
    start(page, serve(reviews=tmp_path).url)
    page.get_by_label("Title").fill("Mills")
    saved(page)
    page.reload()
    expect(page.get_by_label("Text to check")).to_have_value(TEXT)
    check(page)
    page.get_by_role("link", name="All reviews").click()
    expect(page.locator("#kept")).to_contain_text(str(tmp_path))
    expect(page.get_by_label("Text to check")).to_have_value("")
    page.go_back()
    expect(page.locator("#text")).to_have_text(TEXT)
    page.go_forward()
    press(page, "Delete Mills")
    press(page, "Delete")
    expect(page.locator("#reviews li")).to_have_count(0)
    assert not list(tmp_path.iterdir())


def test_two_tabs_follow_each_other(tiny, page):
    start(page, tiny.url)
    check(page)
    choose(page, "1975")
    (other := page.context.new_page()).goto(page.url)
    press(other, "Confirmed")
    page.get_by_label("Your note").fill("Seen.")
    for own in (page, other):
        expect(own.locator("#text .yours")).to_have_text("You: confirmed")
        expect(own.get_by_label("Your note")).to_have_value("Seen.")


def test_a_file_that_changes_on_disk_is_still_evidence_until_it_is_replaced(tiny, page, tmp_path):
    source = write_files(tmp_path, {"mill.txt": MILL}) / "mill.txt"
    start(page, tiny.url, evidence="")
    page.get_by_label("Add files").set_input_files(source)
    check(page)
    source.write_text("The Venn mill opened in 1920.")
    check(page)
    choose(page, "1902")
    expect(page.locator("#excerpt")).to_contain_text("It employed 40 people.")
    page.locator("#sources-pane summary").click()
    page.get_by_label("Add files").set_input_files(source)
    press(page, "Replace")
    expect(page.locator("#status")).to_have_text("2 of 2 claims still to check.")
    check(page)
    expect(page.locator("#excerpt")).to_contain_text("1920")


def test_folders_can_be_picked_or_dropped_and_files_removed(tiny, page, tmp_path):
    files = {"draft.md": CLAIM, "docs/old/mill.txt": MILL, "docs/~$a.docx": "x", "docs/a.mp4": "x", "more/b.txt": MILL}
    write_files(tmp_path, files)
    page.goto(tiny.url)
    drop(page, "#sources-pane", tmp_path / "more")
    expect(page.locator("#files bdi")).to_have_text(["more/b.txt"])
    page.get_by_label("Add a folder").set_input_files(tmp_path / "docs")
    expect(page.locator("#files bdi")).to_have_text(["docs/a.mp4", "docs/old/mill.txt", "more/b.txt"])
    expect(page.locator("#files b")).to_have_text(["Not read", "Read", "Read"])
    press(page, "Remove more/b.txt")
    drop(page, "#text-pane", tmp_path / "draft.md")
    expect(page.locator("#text")).to_have_text(CLAIM)
    check(page)
    choose(page, "1902")
    expect(page.locator("#excerpt .place")).to_have_text("docs/old/mill.txt")


def test_the_server_s_sources_are_offered_and_can_be_left_out(serve, tiny_settings, page, tmp_path):
    served = serve(Checker.from_sources(write_files(tmp_path, {"mill.txt": MILL}), settings=tiny_settings))
    start(page, served.url, evidence="")
    check(page)
    choose(page, "1902")
    expect(page.locator("#excerpt")).to_contain_text("mill.txt")
    page.locator("#sources-pane summary").click()
    expect(page.get_by_label("Wikipedia")).to_be_hidden()
    page.get_by_label("This server's sources").uncheck()
    press(page, "Check")
    expect(page.get_by_role("alert")).to_contain_text("no evidence")


def test_a_stopped_check_can_be_saved_in_each_format(serve, page):
    needs_chromium(page)
    served = serve()
    served.turnstile.shut(allow=1)
    start(page, served.url, " ".join(f"The Venn mill employed {number} people." for number in range(2, 42)))
    press(page, "Check")
    expect(page.locator("#stop")).to_be_visible()
    wait_for(lambda: len(served.turnstile.batches) == 2)
    done = len(served.turnstile.batches[0])
    expect(page.locator("#status")).to_have_text(f"{done} of 40 checked…")
    press(page, "Stop")
    expect(page.locator("#status")).to_have_text(f"{40 - done} of 40 claims still to check.")
    files = {}
    for link in page.locator("#downloads button").all():
        with page.expect_download() as download:
            link.click()
        files[download.value.suggested_filename.rpartition(".")[2]] = download.value.path().read_bytes()
    assert list(files) == ["docx", "html", "csv", "json", "jsonld"]
    assert json.loads(files["json"])["outcomes"]["unchecked"] == 40 - done


def test_what_cannot_be_saved_is_shown_so_and_saved_later(tiny, page):
    start(page, tiny.url)
    check(page)
    choose(page, "1975")
    page.route("**/api/**", lambda route: route.abort())
    page.get_by_label("Your note").fill("Later.")
    press(page, "Wrong")
    expect(page.locator("#saved")).to_have_text("Not saved")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(page.locator("#text")).to_have_text(TEXT)
    page.unroute("**/api/**")
    expect(page.get_by_role("alert")).to_contain_text("Your last change was not saved")
    expect(page.locator("#saved")).to_have_text("Not saved")
    for key in "121":
        page.keyboard.press(key)
    saved(page)
    page.reload()
    expect(page.get_by_label("Your note")).to_have_value("Later.")
    expect(page.locator("#text .yours")).to_have_text("You: confirmed")


def test_markup_is_shown_as_typed(tiny, page):
    claim, name = f"The mill has {MARKUP[:38]}on it.", "<b><img src=x onerror=alert(1)>[red].txt"
    start(page, tiny.url, f"{claim}\n\nIs it {MARKUP}?", "")
    page.get_by_label("Add files").set_input_files(file(name, f"The mill has {MARKUP} in it."))
    page.get_by_label("Title").fill(MARKUP)
    check(page)
    choose(page, "The mill has")
    page.get_by_label("Your note").fill(MARKUP)
    expect(page.locator("#files bdi")).to_have_text(name)
    expect(page.locator("#text")).to_have_text(f"{claim} Is it {MARKUP}?")
    expect(page.locator("#excerpt")).to_contain_text(MARKUP)
    expect(page.locator("#queue .printed").filter(has_text=f"Note: {MARKUP}")).to_have_count(1)
    expect(page.locator("main :is(img, script)")).to_have_count(0)
    expect(page.locator("main b").filter(has_text="bold").filter(has_not_text="<")).to_have_count(0)


def test_the_page_asks_for_the_token(serve, page):
    start(page, serve(token="0123456789abcdef").url)
    expect(page.get_by_role("alert")).to_contain_text("needs its token")
    page.get_by_label("This server's token").fill("wrong")
    expect(page.get_by_role("alert")).to_contain_text("The token is wrong")
    page.get_by_label("This server's token").fill("0123456789abcdef")
    check(page)
    page.reload()
    expect(page.locator("#text")).to_have_text(TEXT)


def test_the_docs_fit_a_phone_and_ask_nothing_of_the_network(tiny, open_page):
    page = open_page(**PHONE)
    page.goto(f"{tiny.url}/docs")
    expect(page.locator("h2 code")).to_have_text(
        ["POST /api/verify", "POST /api/check", "GET /api/health", "GET /api/info"]
    )
    expect(page.locator("#Evidence")).to_contain_text("The source's own words.")
    assert "<code>" not in page.locator("main").inner_text()
    assert not scrolls_sideways(page)
    assert stays_at_home(page, tiny.url)


@pytest.mark.models
def test_the_desk_marks_chinese_and_sets_arabic_from_right_to_left(serve, page):
    url, wrong = serve(Checker()).url, "افتتحت طاحونة فين عام 1975."
    start(page, url, f"{wrong}\n\n维恩磨坊有40名工人。", "افتتحت طاحونة فين عام 1902. يعمل في الطاحونة 40 عاملا.")
    check(page)
    expect(page.locator("#text a")).to_have_text([wrong, "维恩磨坊有40名工人。"])
    choose(page, "1975")
    expect(page.locator("#verdict .wording mark")).to_contain_text("1975")
    for selector in ("#text", "#verdict .wording"):
        expect(page.locator(selector)).to_have_css("direction", "rtl")
