"""Who may ask, and what they may send."""

import gzip
import io
import socket
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from server.running import send_by_hand, wait_for
from support import MILL
from wikipedia.stand_in import StandIn

from claimgraph.server import limits

CLAIM = "The Venn mill opened in 1902."
ASKED = {"claims": [CLAIM], "evidence": [MILL]}
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "multipart/form-data; boundary=x"}
TOKEN = "0123456789abcdef"
PART = b'--x\r\nContent-Disposition: form-data; name="%s"\r\n\r\n%s\r\n'


def assert_refused(answer, status, words):
    assert (answer.status_code, list(answer.json())) == (status, ["detail"])
    assert words in answer.json()["detail"]
    assert len(answer.content) < 500


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost", "LOCALHOST:8000", "127.0.0.1:1", "[::1]:8000")),
        *((host, 403) for host in ("other.test", "localhost.other.test", "127.0.0.1.other.test", "a@localhost", "")),
    ],
)
def test_without_a_token_the_host_must_be_this_machine(tiny, host, status):
    assert tiny.get("/", headers={"Host": host}).status_code == status
    assert tiny.post("/api/verify", json=ASKED, headers={"Host": host}).status_code == status


@pytest.mark.parametrize("origin", ["http://other.test", "null", "http://127.0.0.1:1"])
def test_only_the_server_s_own_page_may_call_it(tiny, origin):
    assert_refused(tiny.post("/api/verify", json=ASKED, headers={"Origin": origin}), 403, "Origin")
    own = tiny.post("/api/verify", json=ASKED, headers={"Origin": tiny.url})
    assert own.is_success
    assert "access-control-allow-origin" not in own.headers


def test_a_token_guards_all_but_the_page_the_docs_and_health(serve):
    served = serve(token=TOKEN)
    for wrong in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": TOKEN}, {"Authorization": b"Bearer \xe9"}):
        for path in ("/api/verify", "/api/check", "/api/reviews/new"):
            assert_refused(served.post(path, json=ASKED, headers=wrong), 401, "Bearer TOKEN")
        assert served.get("/api/info", headers=wrong).status_code == 401
        assert served.get(f"/api/reviews/{'0' * 32}", headers=wrong).status_code == 401
    assert all(served.get(path).is_success for path in ("/", "/docs", "/static/desk.js", "/api/health"))
    right = {"Authorization": f"Bearer {TOKEN}", "Host": "checker.test"}
    assert served.post("/api/verify", json=ASKED, headers=right).is_success
    assert served.post("/api/verify", json=ASKED, headers={**right, "Origin": "http://other.test"}).status_code == 403
    assert served.get("/openapi.json").json()["security"] == [{"token": []}]


@pytest.fixture
def asked_to_bind(monkeypatch):
    """The addresses that were asked for. None is bound."""
    asked = []

    def refuse(self, address):
        asked.append(address[0])
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(socket.socket, "bind", refuse)
    monkeypatch.delenv("CLAIMGRAPH_TOKEN", raising=False)
    return asked


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "192.0.2.1"])
def test_any_address_but_loopback_needs_a_token(cli, asked_to_bind, monkeypatch, host):
    run = cli("serve", "--host", host)
    assert (run.code, asked_to_bind) == (2, [])
    assert "CLAIMGRAPH_TOKEN" in run.err
    assert (cli("serve", "--host", host, "--token", "").code, asked_to_bind) == (2, [])
    monkeypatch.setenv("CLAIMGRAPH_TOKEN", TOKEN)
    assert (cli("serve", "--host", host).code, asked_to_bind) == (3, [host])


def test_the_default_address_is_loopback(cli, asked_to_bind):
    cli("serve")
    assert asked_to_bind == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("body", "headers", "status", "words"),
    [
        (b"", JSON, 400, "not valid JSON"),
        (b'{"text": "', JSON, 400, "not valid JSON"),
        (b'{"text": "\xff"}', JSON, 400, "UTF-8"),
        (b"[" * 100_000, JSON, 400, "not valid JSON"),
        (b"[]", JSON, 422, "JSON object"),
        (b"{}", JSON, 422, "text"),
        (b'{"text": 1}', JSON, 422, "text"),
        (b'{"text": "a", "evidence": ["a", null]}', JSON, 422, "evidence[1]"),
        (b'{"%s": 1}' % (b"a" * 100_000), JSON, 422, "not a field"),
        (b'{"text": "The mill opened."}', JSON, 422, "no evidence"),
        (b'{"text": "a"}', {"Content-Type": "text/plain"}, 415, "application/json"),
        (b"nonsense", FORM, 400, ""),
        (b"nonsense", {"Content-Type": "multipart/form-data"}, 400, "boundary"),
        (PART % (b"evidence", b"a") + b"--x--", FORM, 422, "either `text` or `file`"),
        (PART % (b"text", b"a") * 2 + b"--x--", FORM, 422, "more than once"),
        (PART % (b"text", b"a") + PART % (b"use_sources", b"no") + b"--x--", FORM, 422, "true or false"),
        (
            PART % (b"text", b"The mill opened.") + PART % (b"evidence", b"a") + PART[:-2] % (b"evidence", b"The m"),
            FORM,
            400,
            "cut",
        ),
    ],
    ids=lambda value: value[:20].decode("latin-1") if isinstance(value, bytes) else "",
)
def test_a_malformed_request_is_told_what_is_wrong(tiny, body, headers, status, words):
    assert_refused(tiny.post("/api/check", content=body, headers=headers), status, words)


VALUES = st.recursive(st.none() | st.booleans() | st.integers() | st.text(max_size=20), st.lists, max_leaves=4)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(VALUES, VALUES, st.sampled_from([("/api/verify", "claims"), ("/api/check", "text")]))
def test_no_json_breaks_the_server(tiny, value, evidence, route):
    assert tiny.post(route[0], json={route[1]: value, "evidence": evidence}).status_code in (200, 422)


@pytest.mark.parametrize(
    ("path", "fields", "words"),
    [
        ("/api/verify", {"claims": ["a"] * 2001}, "2,001 claims"),
        ("/api/verify", {"claims": ["a", "a" * 2001]}, "Claim 2 has 2,001 characters"),
        ("/api/verify", {"claims": ["a"], "evidence": ["a"] * 1001}, "1,001 texts"),
        ("/api/verify", {"claims": ["a"], "evidence": ["a" * 5_000_001]}, "5,000,000 characters"),
        ("/api/verify", {"claims": ["a" * limits.MAX_JSON_BYTES]}, "8 MiB"),
        ("/api/check", {"text": "a" * 200_001}, "200,001 characters"),
        ("/api/check", {"text": "a", "question": "a" * 2001}, "The question"),
    ],
)
def test_a_request_past_a_limit_never_reaches_the_models(tiny, path, fields, words):
    batches = len(tiny.turnstile.batches)
    assert_refused(tiny.post(path, json={"evidence": [MILL], **fields}), 413, words)
    assert len(tiny.turnstile.batches) == batches


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(tiny):
    with send_by_hand(tiny.url, "/api/verify", content_length=10**12) as connection:
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_body_of_no_stated_length_is_held_to_the_limit_too(tiny):
    assert_refused(tiny.post("/api/verify", content=iter([b" " * 2**20] * 9), headers=JSON), 413, "8 MiB")


def test_a_client_that_stalls_loses_its_place(tiny, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SENDING_SECONDS", 0.05)
    with send_by_hand(tiny.url, "/api/verify", b"{", content_length=100) as connection:
        assert connection.recv(12) == b"HTTP/1.1 408"
        wait_for(lambda: tiny.requests() == 0)


def zipped(data):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.txt", data)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "status", "words"),
    [
        (lambda: [b"a" * limits.MAX_FORM_BYTES], 413, "32 MiB"),
        (lambda: [b"a"] * (limits.MAX_FILES + 1), 400, "100"),
        (lambda: [zipped(b"a" * (limits.MAX_UNPACKED_BYTES + 1))], 413, "unpack"),
        (lambda: [gzip.compress(b"a" * (limits.MAX_UNPACKED_BYTES + 1), 1)], 413, "unpack"),
        (lambda: [b"%PDF-1.4"], 422, "No document could be read"),
    ],
)
def test_uploads_that_are_too_large_or_unreadable_are_refused(tiny, make, status, words):
    files = [("sources", ("upload", data)) for data in make()]
    assert_refused(tiny.post("/api/check", data={"text": CLAIM}, files=files), status, words)


def test_a_reader_that_takes_too_long_is_stopped(tiny, monkeypatch):
    monkeypatch.setattr(limits, "MAX_READING_SECONDS", 0)
    assert_refused(tiny.post("/api/check", files={"file": ("a.txt", b"a")}), 413, "Reading a.txt took over")


def test_no_request_can_name_a_path_or_a_url(tiny, tmp_path):
    (private := tmp_path / "private.txt").write_text("The Venn mill hid a treasure.")
    with StandIn() as site:
        for name in (str(private), private.as_uri(), site.url):
            for field in ("source", "sources", "index", "file", "url", "wikipedia_url", "verifier"):
                assert_refused(tiny.verify(CLAIM, **{field: name}), 422, "not a field")
            for field in ("file", "sources"):
                answer = tiny.post("/api/check", files={field: (None, name), "evidence": (None, MILL)})
                assert_refused(answer, 422, "never its path")
            answer = tiny.post("/api/check", json={"text": f"{name}\n\n{CLAIM}", "evidence": [name]})
            assert answer.is_success
            assert "treasure" not in answer.text
        assert not site.agents
    upload = tiny.post("/api/check", data={"evidence": MILL}, files={"file": (str(private), CLAIM.encode())}).json()
    assert (upload["source"], upload["text"]) == ("private.txt", CLAIM)
    assert "treasure" in private.read_text()
    assert tiny.get("/static/..%2Fapp.py").status_code == 404


def test_the_docs_state_every_limit(tiny):
    page = (Path(__file__).parents[2] / "docs/server.md").read_text(encoding="utf-8")
    for name, limit in tiny.get("/api/info").json()["limits"].items():
        stated = f"{limit // 2**20} MiB" if name.endswith("bytes") else f"{limit:,}"
        assert f"| {stated} | `{name}` |" in page
