"""What a review keeps, and what it hands over."""

import csv
import io
import json
import re
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import date
from pathlib import Path

import docx
import httpx2
import pytest
from server.reviewing import Reviewing
from server.running import connect, wait_for
from support import MILL

from claimgraph import Checker
from claimgraph.server import limits

TEXT = "The Venn mill opened in 1902. It closed in 1975."
LONG = [f"The Venn mill employed {number} people." for number in range(2, 42)]
EXAMPLE = Path(__file__).parents[2] / "examples/desk/sources"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "reviews"


@pytest.fixture
def served(serve, folder):
    return serve(reviews=folder)


@pytest.fixture
def review(served):
    return Reviewing(served)


@contextmanager
def process(settings, folder):
    models = ["--verifier", settings.verifier, "--ranker", settings.ranker, "--threads", "1"]
    command = [sys.executable, "-m", "claimgraph", "serve", "--port", "0", "--reviews", folder, *models]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as own:
        try:
            with connect(re.search(r"http://127\.0\.0\.1:\d+", own.stderr.readline())[0]) as client:
                yield own, client
        finally:
            own.kill()


def rows_of(review):
    return list(csv.DictReader(io.StringIO(review.export("csv").decode("utf-8-sig"), newline="")))


def stored(folder):
    return b"".join(path.read_bytes() for path in folder.iterdir())


@pytest.mark.skipif(sys.platform != "linux", reason="It limits another process's files.")
def test_neither_a_full_disk_nor_a_kill_loses_what_was_saved(tiny_settings, folder, serve, pool):
    with process(tiny_settings, folder) as (server, client):
        review = Reviewing(client)
        review.upload("mill.txt", MILL)
        review.check(" ".join(LONG))
        limit = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (0, limit[1]))
        refused = review.on(" 2 people", "decision", choice="wrong")
        assert (refused.status_code, "is full" in refused.text, "not saved" in refused.text) == (503, True, True)
        assert review.sentence(" 2 people")["choice"] is None
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limit)

        saved = []

        def decide_on_each():
            for own in review.view()["sentences"]:
                review.post(f"sentences/{own['id']}/decision", choice="wrong", seen=own["text"]).raise_for_status()
                saved.append(own["text"])
            while True:
                review.type("title", str(len(saved)) * 9)

        deciding = pool.submit(decide_on_each)
        wait_for(lambda: len(saved) > 5)
        server.kill()
        assert isinstance(deciding.exception(), httpx2.TransportError)
    after = Reviewing(serve(reviews=folder), review.id).settled()
    assert {own["text"] for own in after["sentences"] if own["choice"] == "wrong"} >= set(saved)
    assert not any(own["is_due"] for own in after["sentences"])
    assert [(own["name"], own["state"]) for own in after["sources"]] == [("mill.txt", "read")]


def test_only_what_an_edit_touches_is_checked_again(served, review):
    review.check(" ".join(LONG), MILL)
    before = len(served.turnstile.claims)
    review.on(" 20 people", "text", text="The Venn mill had 𝟐 wheels.")
    assert not any(own["is_due"] for own in review.settled()["sentences"])
    assert served.turnstile.claims[before + 1 :] == LONG[19:21]  # It is their context.
    report = json.loads(review.export("json"))
    assert all(report["text"][own["start"] : own["end"]] == own["text"] for own in report["claims"])
    review.check()
    assert len(served.turnstile.claims) == before + 3


def test_a_decision_lapses_with_its_sentence_and_returns_with_it(review):
    review.check(TEXT, MILL)
    review.on("1975", "decision", choice="confirmed")
    review.on("1975", "text", text="It closed in 1950.")
    assert review.sentence("1950")["has_lapsed"]
    assert [(row["decision"], row["lapsed"]) for row in rows_of(review)[:2]] == [("", ""), ("", "confirmed")]
    review.on("1950", "text", text="It closed in 1975.")
    assert not review.sentence("1975")["has_lapsed"]
    review.on("1902", "text", text="The Korr dam opened in 1902.")
    assert review.sentence("1975")["has_lapsed"]


def test_a_note_follows_a_rewording_but_not_a_stranger_in_its_place(review):
    review.check(TEXT, MILL)
    review.on("1975", "note", value="Ask.", was="")
    review.on("1975", "text", text="Work there ended. Nobody knows when.")
    assert review.sentence("Work there")["note"] == "Ask."
    review.check("The Venn mill opened in 1902. Profits doubled. Nobody knows when.")
    assert review.sentence("Profits")["note"] == ""


@pytest.mark.models
@pytest.mark.parametrize(("verb", "offered"), [("fell", ["25%"]), ("rose", [])])
def test_a_result_is_offered_only_if_it_makes_the_sentence_right(serve, verb, offered):
    review = Reviewing(serve(Checker()))
    table = "| Year | Passengers |\n|---|---|\n| 2022 | 400,000 |\n| 2023 | 300,000 |"
    review.check(f"Passengers {verb} by 45% from 2022 to 2023.", table)
    assert [own["new"] for own in review.detail("45%", "/corrections")] == offered


def test_the_note_on_a_sentence_that_is_taken_out_is_kept(review):
    review.check(TEXT, MILL)
    review.on("1975", "note", value="Ask the museum.", was="")
    review.on("1975", "text", text="")
    assert review.settled()["notices"]["Taken out of the text"] == ["“It closed in 1975.” Note: Ask the museum."]
    assert b"Ask the museum." in review.export("html")


def test_a_tab_cannot_write_over_what_it_has_not_seen(review):
    review.check(TEXT, MILL)
    review.on("1975", "note", value="First.", was="")
    review.on("1975", "text", text="It closed in 1976.")
    assert review.on("1976", "note", value="Second.", was="").status_code == 409
    assert review.on("1976", "decision", choice="confirmed", seen="It closed in 1975.").status_code == 409
    assert review.on("1976", "text", text="It shut.", seen="It closed in 1975.").status_code == 409
    own = review.sentence("1976")
    assert (own["note"], own["choice"]) == ("First.", None)


def test_a_stopped_check_keeps_what_was_done_and_goes_on(served, review):
    served.turnstile.shut(allow=1)
    review.type("typed", " ".join(LONG))
    review.type("evidence", MILL)
    review.post("check")
    done = lambda: sum(not own["is_due"] for own in review.view()["sentences"])  # noqa: E731
    wait_for(lambda: len(served.turnstile.batches) == 2 and done() == len(served.turnstile.batches[0]))
    review.post("stop")
    served.turnstile.open()
    outcomes = [row["outcome"] for row in rows_of(review) if row["kind"] == "sentence"]
    assert 0 < outcomes.count("unchecked") == 40 - done() < 40
    review.check()
    assert (done(), served.turnstile.claims.count(LONG[0])) == (40, 1)


def test_a_verdict_on_other_sources_is_not_handed_over(review):
    review.check(TEXT, MILL)
    review.upload("more.txt", "The Venn mill opened in 1920.")
    assert all(own["is_due"] and own["group"] != "pending" for own in review.settled()["sentences"])
    assert json.loads(review.export("json"))["outcomes"] == {"unchecked": 2}


def test_each_file_has_its_state_and_its_own_name(review, monkeypatch):
    monkeypatch.setattr(limits, "MAX_REVIEW_FILES", 5)
    for name, data in {"a/mill.txt": MILL, "a/~$mill.docx": "x", "bad.pdf": "%PDF-1.4", "old.doc": ""}.items():
        assert review.upload(name, data).is_success
    assert review.upload("a/mill.txt", MILL).is_success
    assert review.upload("a/mill.txt", "It burned.").status_code == 409
    review.upload("a/mill.txt", "It burned.", clash="keep both")
    review.upload("draft.txt", TEXT)
    review.upload("draft.txt", TEXT, to="text")
    assert review.upload("logo.png", "").is_success
    assert review.upload("sixth.txt", MILL).status_code == 413
    view = review.check()
    assert {own["name"]: own["state"] for own in view["sources"] if own["name"] != "logo.png"} == {
        **dict.fromkeys(["a/mill.txt", "a/mill (2).txt", "draft.txt"], "read"),
        **dict.fromkeys(["bad.pdf", "old.doc"], "not read"),
    }
    cited = {item["source"] for own in json.loads(review.export("json"))["claims"] for item in own["evidence"]}
    assert "a/mill.txt" in cited <= {"a/mill.txt", "a/mill (2).txt"}
    assert "draft.txt is the text itself" in " ".join(view["notices"]["Could not be read"])


def test_removing_a_source_or_a_review_takes_its_text_off_the_disk(served, review, folder):
    review.upload("secret.txt", "The Venn mill opened in 1902 with Zorblax.")
    review.check(TEXT, MILL)
    (hit,) = review.post("search", text="Zorblax").json()
    review.on("1902", "attach", **hit["ask"])
    assert b"Zorblax" in stored(folder)
    review.post("sources/remove", text="secret.txt")
    assert b"Zorblax" not in stored(folder)
    review.post("delete")
    assert (stored(folder), served.get(review.path).status_code) == (b"", 404)


def test_the_exports_carry_the_decisions_the_date_the_sources_and_what_was_not_read(review):
    text = "The Venn mill\r\n\r\nThe Venn mill opened in 1902. 🙂\r\nIt closed in 1975."
    review.upload("mill.txt", MILL)
    review.upload("bad.pdf", "%PDF-1.4")
    review.check(text)
    review.on("1975", "decision", choice="wrong")
    review.on("1975", "note", value="=SUM(A1) <b>&\x01", was="")
    review.on("1975", "attach", **review.post("search", text="closed").json()[0]["ask"])
    rows, today = rows_of(review), date.today().isoformat()
    assert all(text[int(row["start"]) : int(row["end"])] == row["text"] for row in rows if row["start"])
    (row,) = (row for row in rows if row["decision"])
    assert (row["decided"], row["note"]) == (today, "'=SUM(A1) <b>&␁")
    assert row["attached"] == "“It closed in 1950.” (mill.txt)"
    others = {row["kind"]: row["text"] for row in rows if row["kind"] != "sentence"}
    assert (others["date"], others["source"], others["not read"][:7]) == (today, "mill.txt", "bad.pdf")
    page = review.export("html").decode()
    assert all(words in page for words in (f"Marked “wrong” on {today}", "&lt;b&gt;&amp;", "<bdi>mill.txt", "bad.pdf"))
    notes = [own.text for own in docx.Document(io.BytesIO(review.export("docx"))).comments if own.author == "Reviewer"]
    assert notes == [f"Marked “wrong” on {today}.\nNote: =SUM(A1) <b>&␁\nAttached: {row['attached']}"]


def test_the_users_word_file_keeps_its_text_and_tells_of_each_edit(served, review):
    document = docx.Document()
    document.add_heading("Mills")
    for paragraph in (TEXT, *LONG[:4]):
        document.add_paragraph(paragraph)
    document.save(original := io.BytesIO())
    review.upload("draft.docx", original.getvalue(), to="text")
    review.check(evidence=MILL)
    before = len(served.turnstile.claims)
    review.on("1975", "text", text="It closed in 1950. The wheel was sold.")
    review.settled()
    assert LONG[3] not in served.turnstile.claims[before:]
    back = docx.Document(io.BytesIO(review.export("docx")))
    assert [own.text for own in back.paragraphs] == [own.text for own in document.paragraphs]
    notes = [own.text for own in back.comments if own.author == "Reviewer"]
    assert notes == ["Changed to: “It closed in 1950.”", "Added beside this: “The wheel was sold.”"]


def test_a_passage_is_shown_on_its_page_among_its_rows_or_in_its_paragraphs(review):
    for path in EXAMPLE.iterdir():
        review.upload(path.name, path.read_bytes())
    review.settled()

    def shown(query):
        return review.post("excerpt", **review.post("search", text=query).json()[0]["ask"]).json()["html"]

    assert '<img src="data:image/jpeg' in shown("employs")
    places = (re.search(r'<rect x="(\d+)" y="(\d+)" width="(\d+)"', shown(own)) for own in ("employs", "apprentices"))
    (left, top, width), (next_left, next_top, _) = (map(int, own.groups()) for own in places)
    assert (top, left + width <= next_left) == (next_top, True)  # The two sentences share a line.
    assert re.search(r">Sailings</th>.*365,000.*class=\"spot\".*400,000", shown("2023 traffic"), re.DOTALL)
    assert re.search(r'season ticket.*<mark class="spot">Repairs.*slipway', shown("repairs"), re.DOTALL)
    assert review.post("excerpt", document="/etc/passwd", sentence=0, key="").status_code == 422


def test_without_a_folder_nobody_is_shown_anothers_review(serve):
    served = serve()
    mine, _ = Reviewing(served), Reviewing(served)
    listed = served.post("/api/reviews/list", json={"ids": [mine.id]}).json()
    assert (listed["folder"], [own["id"] for own in listed["reviews"]]) == (None, [mine.id])


def test_a_damaged_or_newer_review_is_named_and_left_as_it_is(serve, review, folder):
    newer, damaged = folder / f"{'a' * 32}.sqlite", folder / f"{'b' * 32}.sqlite"
    damaged.write_bytes(b"no database" * 100)
    with closing(sqlite3.connect(newer)) as connection:
        connection.execute("PRAGMA user_version = 2")
    before, served = stored(folder), serve(reviews=folder)
    names = {own["id"]: own["name"] for own in served.post("/api/reviews/list", json={"ids": []}).json()["reviews"]}
    assert names[review.id] == "Untitled"
    assert ("Upgrade" in names[newer.stem], "damaged" in names[damaged.stem]) == (True, True)
    assert served.get(f"/api/reviews/{newer.stem}").status_code == 422
    assert stored(folder) == before


def test_a_review_of_format_1_opens_whole(serve, folder):
    folder.mkdir()
    shutil.copy(Path(__file__).parent / "format_1.sqlite", folder / f"{'a' * 32}.sqlite")
    review = Reviewing(serve(reviews=folder), "a" * 32)
    own = review.sentence("45%")
    assert (own["group"], own["is_due"], own["choice"], own["note"]) == ("refuted", False, "wrong", "It is 30%.")
    assert "<img" in review.post("excerpt", **review.detail("45%")["attached"][0]["ask"]).json()["html"]
