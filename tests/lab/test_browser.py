"""The viewer and the report, in Chromium."""

import numpy as np
import pytest
from browser import PHONE, browser, open_page, page, scrolls_sideways  # noqa: F401
from playwright.sync_api import expect

from claimgraph import lab

# ruff: noqa: F811


def show(page, view, folder):
    (folder / "view.html").write_text(view._viewer(), encoding="utf-8")
    page.goto((folder / "view.html").as_uri())
    wait(page)


def wait(page):
    expect(page.locator("main")).to_have_attribute("aria-busy", "false", timeout=60_000)


def shown_map(page):
    values = np.array(page.evaluate("() => Array.from(state.map)"))
    return values.reshape(round(len(values) ** 0.5), -1)


def test_the_viewer_shows_the_models_weights_for_words_or_pieces_with_or_without_special_tokens(
    page, tiny_folder, tmp_path
):
    view = lab.view("Ada rows.", "Bo swims", model=tiny_folder, head="2-1")
    show(page, view, tmp_path)
    expect(page.locator("#heads button")).to_have_count(8)
    expect(page.locator("#name")).to_have_text("Head 2-1")
    page.locator("#heads button").nth(2).click()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#name")).to_have_text("Head 2-3")
    expect(page.locator("#text button")).to_have_text(view.words)
    np.testing.assert_allclose(shown_map(page), view.word_maps[1, 2], atol=0.004)

    labels = ["[CLS]", "Ada", "rows", ".", "[SEP] after “rows .”", "Bo", "swims", "[SEP] after “Bo swims”"]
    page.get_by_role("button", name="rows").click()
    strongest = np.argsort(-shown_map(page)[2], kind="stable")[:5]
    expect(page.locator("#strongest .label")).to_have_text([labels[place] for place in strongest])
    expect(page.locator("#question")).to_have_text("“rows” attends to")
    page.get_by_text("What attends to it").click()
    expect(page.locator("#strongest .label").first).to_have_text(labels[view.word_maps[1, 2, :, 2].argmax()])

    page.get_by_text("Pieces", exact=True).click()
    expect(page.locator("#text button")).to_have_text(view.pieces)
    np.testing.assert_allclose(shown_map(page), view.maps[1, 2], atol=0.004)
    page.get_by_label("Special tokens").uncheck()
    kept = [place for place, piece in enumerate(view.pieces) if piece not in ("[CLS]", "[SEP]")]
    expected = view.maps[1, 2][np.ix_(kept, kept)]
    np.testing.assert_allclose(shown_map(page), expected / expected.sum(1, keepdims=True), atol=0.004)


def test_a_row_that_gives_nearly_all_to_sep_keeps_its_detail(page, tiny_folder, tmp_path):
    view = lab.view("abc", model=tiny_folder)
    view.maps[0, 0] = [0, 1e-6, 3e-6, 6e-6, 1 - 1e-5]
    show(page, view, tmp_path)
    page.get_by_text("Pieces", exact=True).click()
    page.get_by_label("Special tokens").uncheck()
    np.testing.assert_allclose(shown_map(page), [[0.1, 0.3, 0.6]] * 3, atol=0.004)


def test_512_tokens_render_offline_with_no_request(open_page, tiny_folder, tmp_path):
    page, view = open_page(offline=True), lab.view("mill " * 101 + "mills", model=tiny_folder)
    view.save(tmp_path / "out")
    page.goto((tmp_path / "out/report.html").as_uri())
    page.get_by_text("Pieces", exact=True).click()
    wait(page)
    expect(page.locator("#text button")).to_have_count(512)
    page.locator("#text button").nth(300).click()
    expect(page.locator("#stretch")).to_contain_text("287 to 314 of 512")
    painted = "canvas => canvas.getContext('2d').getImageData(0, 0, 48, 48).data.some((v, n) => n % 4 == 3 && v)"
    assert all(canvas.evaluate(painted) for canvas in page.locator("canvas").all())
    assert page.evaluate("() => state.map[300 * 512 + 7]") == pytest.approx(view.maps[0, 0, 300, 7], abs=1e-3)
    assert page.requested == [page.url]
    assert not scrolls_sideways(page)


def test_text_stays_text_in_a_notebooks_frame(page, tiny_folder):
    text = '</script><b>"Zoë"&amp;<!--東京🙂[SEP]'
    page.set_content(lab.view(text, model=tiny_folder)._repr_html_() * 2)
    for frame in page.locator("iframe").all():
        wait(frame.content_frame)
        assert "".join(frame.content_frame.locator("#text button").all_text_contents()) == f"[CLS]{text}[SEP]"
    assert page.requested == []


def test_a_report_is_self_contained_and_both_pages_fit_a_phone(open_page, tiny_folder, treebank, tmp_path):
    page = open_page(**PHONE, offline=True)
    lab.coreference(treebank, model=tiny_folder).save(tmp_path / "out")
    page.goto((tmp_path / "out/report.html").as_uri())
    widths = page.locator("img").evaluate_all("images => images.map(image => image.naturalWidth)")
    assert len(widths) == len(list((tmp_path / "out").glob("*.svg")))
    assert min(widths) > 0
    assert page.requested == [page.url]
    assert not scrolls_sideways(page)
    show(page, lab.view("Ada rows.", model=tiny_folder), tmp_path)
    assert not scrolls_sideways(page)
