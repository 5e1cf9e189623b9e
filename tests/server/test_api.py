"""What the API answers, and its description."""

import io
import re

import pytest
from reportlab.pdfgen.canvas import Canvas
from support import MILL, write_files
from wikipedia.stand_in import Answer, StandIn

from claimgraph import Checker
from claimgraph.server import schemas

CLAIM = "The Venn mill opened in 1902."


def documents(verdict):
    return {item["document"] for item in verdict["evidence"]}


@pytest.mark.models
def test_verify_gives_the_rows_of_the_command_line(serve, cli):
    claims = [CLAIM, "The Venn mill closed in 1975.", "The Venn mill sold paper to Spain.", "?"]
    rows = serve(Checker()).verify(*claims, evidence=[MILL]).json()
    assert [row["label"] for row in rows] == ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO", None]
    assert "no words" in rows[3]["error"]
    printed = cli("verify", *claims, "--evidence", MILL, "--json").rows
    for row, other in zip(rows, printed, strict=True):
        assert (list(row), row["id"], row["label"]) == (list(other), other["id"], other["label"])
        assert row["probabilities"] == pytest.approx(other["probabilities"], abs=0.03)


@pytest.mark.models
def test_check_gives_the_report_that_python_gives(serve):
    text = "# The mill\n\nThe Venn mill opened in 1902. It closed in 1975. Why?"
    report = serve(Checker()).post("/api/check", json={"text": text, "evidence": MILL}).json()
    expected = Checker().check(text, MILL).to_dict()
    assert [(claim["text"], claim["label"]) for claim in report.pop("claims")] == [
        (CLAIM, "SUPPORTS"),
        ("It closed in 1975.", "REFUTES"),
    ]
    assert report == {name: value for name, value in expected.items() if name != "claims"}


def test_a_chat_brings_its_own_evidence_and_a_broken_one_is_named(tiny):
    chat = [{"role": "user", "content": "Well?"}, {"role": "tool", "tool_call_id": "c1", "content": MILL}]
    report = tiny.post("/api/check", json={"messages": [*chat, {"role": "assistant", "content": CLAIM}]}).json()
    assert (report["text"], report["question"], documents(report["claims"][0])) == (CLAIM, "User: Well?", {"c1"})
    for body, words in [({"messages": [*chat, {}]}, "Message 3: It has no role"), ({}, "or else a chat")]:
        refusal = tiny.post("/api/check", json=body)
        assert (refusal.status_code, words in refusal.json()["detail"]) == (422, True)


def test_a_request_adds_to_the_server_s_sources_or_leaves_them_out(serve, tiny_settings, tmp_path):
    write_files(tmp_path, {"mill.txt": CLAIM, "broken.pdf": "%PDF-1.4"})
    with pytest.warns(match="broken.pdf"):
        served = serve(Checker.from_sources(tmp_path, settings=tiny_settings))
    assert documents(served.verify(CLAIM).json()[0]) == {"mill.txt"}
    assert documents(served.verify(CLAIM, evidence=[MILL]).json()[0]) == {"mill.txt", "evidence-1"}
    assert documents(served.verify(CLAIM, evidence=[MILL], use_sources=False).json()[0]) == {"evidence-1"}
    assert "broken.pdf" in served.post("/api/check", json={"text": CLAIM}).json()["unread"][0]
    assert not served.post("/api/check", json={"text": CLAIM, "evidence": MILL, "use_sources": False}).json()["unread"]


def test_evidence_keeps_its_id_title_and_address_and_is_cited_by_them(tiny):
    evidence = [{"id": "kb-12", "title": "Mills", "url": "https://example.org/mills", "text": MILL}]
    (claim,) = tiny.post("/api/check", json={"text": f"{CLAIM} [kb-12]", "evidence": evidence}).json()["claims"]
    assert [claim["evidence"][0][name] for name in ("document", "title", "source")] == [*evidence[0].values()][:3]
    assert claim["citations"][0]["document"] == "kb-12"
    refused = tiny.verify(CLAIM, evidence=[{"id": "kb-12"}])
    assert (
        refused.status_code == 422 and 'evidence[0]: Give a string, an object with "text"' in refused.json()["detail"]
    )


def test_the_text_is_no_evidence_when_it_is_uploaded_again(tiny):
    draft = ("draft.txt", CLAIM.encode())
    files = [("file", draft), ("sources", draft), ("sources", ("notes.txt", b"The Venn mill opened early."))]
    report = tiny.post("/api/check", files=files).json()
    assert {item["document"] for item in report["claims"][0]["evidence"]} == {"notes.txt"}
    assert "draft.txt is the text itself" in report["unread"][0]


def test_files_are_uploaded_as_the_text_and_as_evidence(tiny):
    canvas = Canvas(pdf := io.BytesIO())
    canvas.drawString(72, 700, CLAIM)
    canvas.save()
    files = [
        ("file", ("draft.html", f"<p>{CLAIM}</p>".encode())),
        ("sources", ("report.pdf", pdf.getvalue())),
        ("sources", ("notes.txt", b"The Venn mill opened early.")),
        ("sources", ("notes.txt", "The Venn mill opened for £40.".encode("cp1252"))),
        ("sources", ("scan.pdf", b"%PDF-1.4")),
    ]
    report = tiny.post("/api/check", files=files).json()
    (claim,) = report["claims"]
    assert (report["source"], claim["text"]) == ("draft.html", CLAIM)
    cited = {item["document"]: item for item in claim["evidence"]}
    assert set(cited) == {"report.pdf", "notes.txt", "notes (2).txt"}
    assert (cited["report.pdf"]["location"], cited["notes (2).txt"]["text"]) == (
        "page 1",
        "The Venn mill opened for £40.",
    )
    assert ["scan.pdf" in message for message in report["unread"]] == [True]


def test_wikipedia_can_be_left_out_and_its_failure_is_no_verdict(serve, tiny_settings, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with StandIn() as site:
        site.add("Venn mill", MILL)
        served = serve(Checker.from_wikipedia(url=site.url, rate=60_000, settings=tiny_settings))
        assert served.verify(CLAIM, evidence=[MILL], use_wikipedia=False).is_success
        assert not site.requests
        assert served.verify(CLAIM).json()[0]["evidence"][0]["source"].startswith(site.url)

        site.script = [Answer(b"<h1>Forbidden</h1>", 403)] * 100
        failed = served.verify("The Orwell bridge opened in 1982.")
        assert (failed.status_code, list(failed.json())) == (503, ["detail"])


def test_openapi_describes_every_field_of_the_answers(tiny):
    api = tiny.get("/openapi.json").json()
    assert set(api["paths"]) == {"/api/verify", "/api/check", "/api/health", "/api/info"}
    assert set(re.findall(r"#/components/schemas/(\w+)", str(api))) <= set(api["components"]["schemas"])
    for path, shape in (("/api/verify", schemas.Verdict), ("/api/check", schemas.Report)):
        (example,) = api["paths"][path]["post"]["requestBody"]["content"]["application/json"]["schema"]["examples"]
        answer = tiny.post(path, json=example).json()
        answer = answer[0] if isinstance(answer, list) else answer
        assert shape.model_validate(answer).model_dump(exclude_unset=True) == answer
