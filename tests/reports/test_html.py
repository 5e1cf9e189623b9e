from dataclasses import replace

import pypdfium2
import pytest
from browser import PHONE, browser, open_page, page, scrolls_sideways  # noqa: F401
from playwright.sync_api import expect

from claimgraph import __version__
from claimgraph.core.results import Report, Skipped
from claimgraph.reports.html import render_claim, render_report

# ruff: noqa: F811

OUTCOMES = ["Supported", "Refuted by these sources", "Not enough info", "Sources conflict", "Could not check"]


@pytest.fixture
def show(open_page, tmp_path):
    """Saves a report, and opens the file with no network."""

    def opened(report, address="", **options):
        path = tmp_path / "report.html"
        path.write_text(render_report(report), encoding="utf-8")
        page = open_page(offline=True, **options)
        page.goto(path.as_uri() + address)
        return page

    return opened


def sentence(page, words):
    return page.get_by_role("region", name="The text").get_by_role("link", name=words)


def verdicts(page):
    return page.locator("article:visible")


def outcomes(page):
    return verdicts(page).locator(".outcome")


def counts(page):
    return [" ".join(text.split()) for text in page.locator(".choice:visible").all_text_contents()]


def test_the_page_names_its_generator_early(report):
    start = render_report(replace(report, source="é" * 900)).encode()[:500]
    assert f'<meta name="generator" content="claimgraph {__version__}">'.encode() in start


def test_the_text_is_shown_as_typed_and_marked_without_colour(show, report):
    page = show(report)
    assert page.locator(".text").text_content() == report.text.replace("\r\n", "\n")
    marks = page.locator("a.mark")
    assert marks.all_text_contents() == [claim.text for claim in report.claims]
    for claim, name in zip(report.claims, OUTCOMES, strict=True):
        expect(sentence(page, claim.text).get_by_role("img", name=name)).to_be_visible()
    for style in ("getComputedStyle(m).textDecorationStyle", "getComputedStyle(m.lastChild, '::after').content"):
        assert len(set(marks.evaluate_all(f"marks => marks.map(m => {style})"))) == len(OUTCOMES)
    expect(page.get_by_role("img", name="Skipped: question")).to_be_visible()


def test_the_summary_tells_what_was_found_and_what_was_not_read(show, report):
    page = show(report)
    assert counts(page) == ["All claims 5", "To review 4", *(f"{name} 1" for name in OUTCOMES), "Skipped 2"]
    for words in ("1 of 5 claims is supported", *report.unread, *report.warnings, "abc123", "candidates: 12"):
        expect(page.get_by_text(words)).to_be_visible()


def test_a_click_shows_the_evidence_and_makes_no_request(show, report):
    page = show(report)
    sentence(page, "opened in 1902").click()
    expect(outcomes(page)).to_have_text(["Supported"])
    sentence(page, "closed in 1975").click()
    verdict = verdicts(page)
    expect(verdict.locator(".wording")).to_have_text("The Venn mill closed in 1975.")
    expect(verdict.locator(".wording mark")).to_have_text(["1975"])
    expect(verdict.locator("blockquote mark")).to_have_text(["1950"])
    expect(verdict.locator(".probabilities dd")).to_have_text(["5%", "90%", "5%"])
    chief = verdict.get_by_role("listitem").first
    expect(chief.locator("blockquote")).to_have_text("Trade fell away. It closed 🌊 in 1950. The museum owns it now.")
    expect(chief.locator(".place > *")).to_have_text(["The Venn mill", "sources/mill.md", "Decline"])
    expect(chief.get_by_role("link")).to_have_count(0)
    graph = verdict.get_by_role("img", name="sentence 1, 80%; sentence 2, 0%; sentence 3, 20%.")
    expect(graph.locator(".weight")).to_have_text(["80%", "20%", "0%"])
    widths = graph.locator(".edge").evaluate_all("edges => edges.map(edge => +edge.getAttribute('stroke-width'))")
    assert widths[0] > widths[1] > widths[2]
    assert page.requested == [page.url]


def test_a_conflict_shows_both_sides_and_links_to_a_web_source(show, report):
    verdict = verdicts(show(report, "#verdict-4"))
    expect(verdict.locator(".role")).to_contain_text(["refutes it", "supports it"])
    link = verdict.get_by_role("link", name="Harbour Museum")
    expect(link).to_have_attribute("href", "https://wiki.example/w?oldid=7&x=1")


def test_wikipedia_is_credited(report):
    claim = report.claims[0]

    def credits(source):
        return "CC BY-SA" in render_claim(replace(claim, evidence=(replace(claim.evidence[0], source=source),)))

    assert credits("https://en.wikipedia.org/w/index.php?oldid=7")
    assert not credits("https://wiki.example/wikipedia.org/")


def test_a_claim_that_could_not_be_checked_says_why(show, report):
    verdict = verdicts(show(report, "#verdict-5"))
    expect(verdict).to_contain_text("does not seem to be in English")
    expect(verdict).not_to_contain_text("enough info")


def test_a_verdict_below_the_minimum_confidence_says_so(report):
    assert "minimum confidence" in render_claim(replace(report.claims[0], label="NOT ENOUGH INFO"))


def test_the_filter_unmarks_other_claims_and_next_passes_them(show, report):
    page = show(report)
    page.get_by_role("radio", name="Sources conflict").check()
    expect(page.locator(".text").get_by_role("img")).to_have_count(1)
    expect(outcomes(page)).to_have_text(["Sources conflict"])
    page.get_by_role("radio", name="To review").check()
    for name in [*OUTCOMES[2:], OUTCOMES[1]]:
        page.get_by_role("button", name="Next").click()
        expect(outcomes(page)).to_have_text([name])
    expect(page.get_by_role("status")).to_have_text("1 of 4. Refuted by these sources: It closed in 1975.")


def test_the_keyboard_alone_is_enough(show, report):
    page = show(replace(report, unread=(), warnings=()))
    for key in ("Tab", "ArrowRight", "Tab", "Tab"):  # The filter, "To review", and its second claim.
        page.keyboard.press(key)
    expect(sentence(page, "Zoë")).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.get_by_role("article", name="Not enough info")).to_be_focused()
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("article", name="Sources conflict")).to_be_focused()
    page.keyboard.press("Escape")
    expect(sentence(page, "1931")).to_be_focused()
    page.keyboard.press("ArrowLeft")
    expect(sentence(page, "Zoë")).to_be_focused()
    expect(outcomes(page)).to_have_text(["Not enough info"])


def test_on_a_phone_the_verdict_opens_below_its_sentence(show, report):
    word = "w" * 300
    claim = report.claims[1]
    claim = replace(claim, claim=claim.claim + word, evidence=(replace(claim.evidence[0], source=word, title=word),))
    page = show(replace(report, source=word, text=report.text + word, claims=(claim,), unread=(word,)), **PHONE)
    expect(verdicts(page)).to_have_count(0)
    assert not scrolls_sideways(page)
    sentence(page, "1975").tap()
    expect(outcomes(page)).to_be_in_viewport()
    mark, sheet = sentence(page, "1975").bounding_box(), page.locator(".verdicts").bounding_box()
    assert 0 <= mark["y"] <= sheet["y"] - mark["height"]
    assert not scrolls_sideways(page)
    assert page.locator(".cards").evaluate("cards => cards.scrollWidth <= cards.clientWidth")
    page.get_by_role("button", name="Close").tap()
    expect(verdicts(page)).to_have_count(0)
    page.get_by_role("button", name="Next").tap()
    expect(outcomes(page)).to_be_in_viewport()


def test_a_symbol_never_wraps_away_from_its_sentence(show, report):
    strays = """text => Array.from({length: 150}, (_, step) => {
        text.style.width = `${120 + step}px`;
        return [...text.querySelectorAll("a")].filter(mark => [...mark.getClientRects()].at(-1).width < 30).length;
    })"""
    assert not any(show(report).locator(".text").evaluate(strays))


def test_print_holds_all_the_evidence_whatever_the_filter(show, report):
    page = show(report, color_scheme="dark")
    page.get_by_role("radio", name="Could not check").check()
    sheets = pypdfium2.PdfDocument(page.pdf())
    printed = " ".join(word for sheet in sheets for word in sheet.get_textpage().get_text_bounded().split())
    for words in ("was opened in 1902", "Trade fell away", "by the quay", "founded in 1964", "scan.pdf", "abc123"):
        assert words in printed
    assert "Previous" not in printed


def test_dark_mode_is_followed_on_screen_but_not_on_paper(show, report):
    def ink(page):
        return page.evaluate("+getComputedStyle(document.body).color.match(/\\d+/)[0]")

    page = show(report, color_scheme="dark")
    assert ink(page) > 200
    page.emulate_media(media="print")
    assert ink(page) < 50


def test_without_javascript_links_and_the_filter_still_work(show, report):
    page = show(report, java_script_enabled=False)
    expect(outcomes(page)).to_have_text(OUTCOMES)
    expect(page.get_by_role("button")).to_have_count(0)
    page.get_by_role("radio", name="Refuted").check()
    expect(outcomes(page)).to_have_text(["Refuted by these sources"])
    sentence(page, "1931").click()
    expect(page.get_by_text("It was founded in 1964.")).to_be_in_viewport()


def test_markup_is_shown_as_typed(show, markup_report, markup):
    page = show(markup_report)
    assert page.title().startswith("<b>&amp;.md")
    assert page.locator(".text").text_content() == markup_report.text
    expect(page.get_by_role("heading", level=1)).to_have_text("<b>&amp;.md")
    for place in (".wording", ".cited", ".context", "cite", "bdi", ".error", ".notice li", "footer dd:last-child", "q"):
        found = page.locator(place).all_text_contents()
        assert found, place
        assert all(markup in text for text in found), place
    expect(page.locator(".graph .document")).to_contain_text("=<b>bold</b>")
    expect(page.locator("img, body script, .place a")).to_have_count(0)


def test_control_characters_are_made_visible(show):
    page = show(Report(source="a\udcff.txt", text="a\x00b\x1b\tc", claims=()))
    assert page.locator(".text").text_content() == "a␀b␛\tc"


def test_overlapping_spans_do_not_repeat_the_text(show, report):
    claim = report.claims[0]
    inside = Skipped(start=claim.start + 4, end=claim.start + 8, text="Venn", reason="code")
    across = Skipped(start=claim.end - 5, end=claim.end + 3, text="1902. It", reason="code")
    page = show(replace(report, skipped=(inside, across)))
    assert page.locator(".text").text_content() == report.text.replace("\r\n", "\n")


@pytest.mark.parametrize("kept", [slice(0), slice(4, 5)], ids=["no claim", "only a failure"])
def test_it_says_when_no_claim_was_checked(show, report, kept):
    page = show(replace(report, claims=report.claims[kept]))
    expect(page.get_by_role("heading", name="No claim was checked.")).to_be_visible()
    page.get_by_role("radio", name="Skipped").check()
    expect(page.get_by_role("img", name="Skipped: heading")).to_be_visible()


def test_the_one_refuted_claim_of_two_thousand_is_a_click_away(show, report):
    claims, text = [], ""
    for number in range(2000):
        claim = report.claims[number == 1900]
        claims.append(replace(claim, start=len(text), end=len(text) + len(claim.text)))
        text += claim.text + " "
    page = show(Report(source="", text=text, claims=tuple(claims)))
    expect(page.locator("h2")).to_contain_text("1,999 of 2,000")
    page.locator("#verdict-1901 .back").click()
    expect(page.locator("#claim-1901")).to_be_in_viewport()
    expect(page.locator("#verdict-1901")).to_be_in_viewport()
