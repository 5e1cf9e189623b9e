import bz2
import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.saved_files import read_all, read_cleanly, save, texts, zipped

from claimgraph.readers import archives, file, text

MILL = b"The Venn mill opened in 1902."
PAGE = b"<!DOCTYPE html><html><body><p>The Venn mill opened in 1902.</p></body></html>"
ROW = b'{"text": "The Venn mill opened in 1902."}\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("mill.txt.gz", gzip.compress(MILL)),
        ("mill.TXT.BZ2", bz2.compress(MILL)),
        ("mill.txt", gzip.compress(MILL)),
        ("mill.txt.gz", MILL),
        ("mill.gz", gzip.compress(ROW)),
        ("mill", ROW),
        ("mill.txt", PAGE),
        ("mill.pdf", PAGE),
        ("mill.txt", zipped({"inner.txt": MILL})),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_content_decides_where_the_name_is_silent_or_lies(tmp_path, name, content):
    assert texts(read_cleanly(tmp_path, name, content)) == [MILL.decode()]


def test_members_are_named_by_their_path(tmp_path):
    inner = zipped({"deep.txt.gz": gzip.compress(MILL)})
    members = {"b/old_mill.txt": MILL, "a.zip": inner, "__MACOSX/b/._old_mill.txt": b"\0\5", "../up.txt": MILL}
    documents = read_cleanly(tmp_path, "all.zip", zipped(members))
    assert [(document.id, document.title) for document in documents] == [
        ("all.zip/up.txt", "up"),
        ("all.zip/a.zip/deep.txt.gz", "deep"),
        ("all.zip/b/old_mill.txt", "old mill"),
    ]
    assert documents[2].source == f"{tmp_path / 'all.zip'}/b/old_mill.txt"


def test_a_bad_member_does_not_stop_the_archive(tmp_path):
    documents, [warning] = read_all(save(tmp_path, "all.zip", zipped({"a.zip": b"PK\3\4 cut", "b.txt": MILL})))
    assert texts(documents) == [MILL.decode()]
    assert "all.zip/a.zip is damaged" in warning


def test_a_stream_cut_short_keeps_its_first_rows(tmp_path):
    rows = "".join(json.dumps({"town": f"Venn {number}", "people": number}) + "\n" for number in range(8_000))
    documents, [warning] = read_all(save(tmp_path, "a.jsonl.gz", gzip.compress(rows.encode())[:-100]))
    assert len(texts(documents)) > 6_000
    assert "cut short" in warning


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt.gz", gzip.compress(b" " * 500_000)),
        ("a.zip", zipped({"inner.zip": zipped({f"{number}.txt": b"x" * 30_000 for number in range(50)})})),
    ],
    ids=["gzip", "nested zip"],
)
def test_unpacking_is_bounded(tmp_path, monkeypatch, name, content):
    monkeypatch.setattr(archives, "MAX_FILE_BYTES", 100_000)
    documents, [warning] = read_all(save(tmp_path, name, content))
    assert len(documents) < 5
    assert f"{name} unpacks to more than" in warning


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"inner": content})], ids=["gzip", "zip"])
def test_nesting_is_bounded(tmp_path, pack):
    content = MILL
    for _ in range(6):
        content = pack(content)
    documents, [warning] = read_all(save(tmp_path, "deep", content))
    assert documents == []
    assert "levels deep" in warning


def test_the_size_limit_spares_formats_that_stream(tmp_path, monkeypatch):
    monkeypatch.setattr(file, "MAX_FILE_BYTES", 100)
    save(tmp_path, "a.txt", MILL * 10)
    save(tmp_path, "b.jsonl", ROW * 10)
    documents, [warning] = read_all(tmp_path)
    assert len(documents) == 10
    assert "a.txt is larger than" in warning


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \n", "holds no text"),
        ("a.csv", b"Town,People\n", "holds no text"),
        ("a.txt", bytes(range(256)), "is binary"),
        ("a.zip", MILL, "is not a .zip"),
        ("a.xml", b"<towns/>", "not a MediaWiki dump"),
        ("a.doc", b"\xd0\xcf\x11\xe0\0\0\0\0", "Save it as DOCX"),
        ("a.xlsx", b"\xd0\xcf\x11\xe0\0\0\0\0", "has a password"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_no_use_gets_one_warning(tmp_path, name, content, message):
    documents, [warning] = read_all(save(tmp_path, name, content))
    assert documents == []
    assert name in warning and message in warning


def test_a_parser_that_fails_becomes_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(text, "read", lambda file: 1 / 0)
    _, [warning] = read_all(save(tmp_path, "a.txt", MILL))
    assert "a.txt could not be read (ZeroDivisionError" in warning


PIECES = [*(bytes([byte]) for byte in b'{}[]",:;\t\r\n \\\0\xe9'), b'"text"', b'"\\ud800"', b"12", b"\xff\xfe", b"Venn"]


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.sampled_from(["a.txt", "a.csv", "a.tsv", "a.json", "a"]), st.lists(st.sampled_from(PIECES), max_size=30))
def test_any_bytes_give_documents_or_a_planned_warning(tmp_path_factory, name, pieces):
    documents, warnings = read_all(save(tmp_path_factory.getbasetemp(), name, b"".join(pieces)))
    assert documents or warnings
    assert all(document.sentences for document in documents)
    assert not any("could not be read" in warning for warning in warnings)
    assert not any("\ud800" <= character <= "\udfff" for text in texts(documents) for character in text)
