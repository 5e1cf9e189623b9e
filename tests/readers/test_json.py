import gzip
import io
import json
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from readers.saved_files import read_all, read_cleanly, save, texts, zipped

from claimgraph.core.errors import InputError
from claimgraph.readers import json_rows
from claimgraph.readers.file import File
from claimgraph.readers.json_rows import read_json_rows, scan_json

ROWS = [{"id": 7, "title": "Venn mill", "text": "It opened."}, {"_id": "b", "Content": "A bridge stands."}]
LINES = [json.dumps(row) for row in ROWS]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
@pytest.mark.parametrize(
    "content",
    [
        *(joint.join(LINES) for joint in ("\n", "\r", "\r\n\r\n", "", ",\n", "\n\ufeff")),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2),
        json.dumps({"documents": ROWS}),
        "\n".join(json.dumps(row, indent=2) for row in ROWS),
        f"[\n// Mills\n{LINES[0][:-1]},}},\n{LINES[1]},\n]",
        f"```json\n{json.dumps(ROWS)}\n```",
        json.dumps(ROWS).encode("utf-16"),
    ],
)
def test_rows_read_the_same_however_they_are_laid_out(tmp_path, name, content):
    documents = read_cleanly(tmp_path, name, content)
    assert [(document.id, document.title) for document in documents] == [("7", "Venn mill"), ("b", "")]
    assert texts(documents) == ["It opened.", "A bridge stands."]


@pytest.mark.parametrize(
    "broken",
    [
        '{"text": "cut sho',
        '{"id": 3,',
        '{"text":',
        "1902 was a wet year",
        "[" * 5_000,
        '{"a":' * 200 + "1" + "}" * 200,
        '{"a": ' + "9" * 5_000 + "}",
        '{\n  "a": {\n    "b": oops\n  }\n}',
    ],
    ids=lambda text: text[:12],
)
def test_a_broken_row_is_named_and_the_rest_is_read(tmp_path, broken):
    documents, [warning] = read_all(save(tmp_path, "a.jsonl", f"{LINES[0]}\n{broken}\n{LINES[1]}\n"))
    assert texts(documents) == ["It opened.", "A bridge stands."]
    assert "a.jsonl, line 2: " in warning


def test_a_row_past_the_limit_is_skipped(tmp_path, monkeypatch):
    monkeypatch.setattr(json_rows, "MAX_JSON_CHARACTERS", 100_000)
    documents, [warning] = read_all(save(tmp_path, "a.jsonl", json.dumps({"text": "x" * 400_000}) + "\n" + LINES[0]))
    assert texts(documents) == ["It opened."]
    assert "line 1: longer than 100,000 characters" in warning


def test_an_array_cut_short_keeps_its_rows(tmp_path):
    documents, [warning] = read_all(save(tmp_path, "a.json", f"[{LINES[0]},"))
    assert texts(documents) == ["It opened."]
    assert "ends before its closing ]" in warning


def test_other_fields_are_evidence_but_embeddings_are_not(tmp_path):
    row = {"page_content": "It opened \ud800.", "metadata": {"title": "Venn", "year": 1902}, "embedding": [0.1, 0.2]}
    [document] = read_cleanly(tmp_path, "a.jsonl", json.dumps(row))
    assert (document.id, document.title) == ("a.jsonl#1", "Venn")
    assert texts([document]) == ["It opened \ufffd.", "Venn > metadata. title: Venn; year: 1902"]


def test_nested_values_keep_their_keys_and_their_owner(tmp_path):
    town = {"name": "Venn", "mills": [{"name": "Old mill", "staff": {"full_time": 40}, "crops": ["rye", "oats"]}]}
    [document] = read_cleanly(tmp_path, "towns.json", json.dumps({"towns": [town], "gap": float("nan")}))
    assert document.id == "towns.json"
    assert [(sentence.location, sentence.text) for sentence in document.sentences] == [
        ("$.towns[0]", "towns. name: Venn"),
        ("$.towns[0].mills[0]", "towns > Venn > mills. name: Old mill; crops: rye, oats"),
        ("$.towns[0].mills[0].staff", "towns > Venn > mills > Old mill > staff. full time: 40"),
    ]


def test_a_list_of_lists_is_a_table(tmp_path):
    assert texts(read_cleanly(tmp_path, "a.json", '[["Town", "People"], ["Venn", 410]]')) == ["Town: Venn; People: 410"]


def test_fever_pages_keep_their_ids_and_numbers(tmp_path):
    lines = (
        "0\tZoë -LRB- born 1902 -RRB- rows .\tZoë\tZoe\n1\t\nstray\n3\tShe said `` no '' -LSB- 1 -RSB- .\n3\tAgain ."
    )
    rows = [{"id": "", "text": "", "lines": ""}, {"id": "Zoë_-LRB-rower-RRB-", "text": "", "lines": lines}]
    shards = {"wiki/wiki-001.jsonl": "\n".join(map(json.dumps, rows)), "__MACOSX/wiki/._wiki-001.jsonl": "\0\5"}
    [page] = read_cleanly(tmp_path, "wiki.zip", zipped(shards))
    assert (page.id, page.title) == ("Zoe\u0308_-LRB-rower-RRB-", "Zoë (rower)")
    assert [sentence[:2] for sentence in page.sentences] == [(0, "Zoë (born 1902) rows."), (3, 'She said "no" [1].')]


def test_scifact_abstracts_keep_their_ids_and_numbers(tmp_path):
    row = {"doc_id": 42, "title": "Rye", "abstract": ["Rye grows. It is tall.", " ", "Oats do too. "]}
    [abstract] = read_cleanly(tmp_path, "corpus.jsonl", json.dumps(row))
    assert abstract.id == "42"
    assert [sentence[:2] for sentence in abstract.sentences] == [(0, "Rye grows. It is tall."), (2, "Oats do too.")]


@pytest.mark.parametrize("content", ["\n".join(LINES), "[" + ",\n".join(LINES) + "]"])
def test_benchmark_rows_come_with_their_place(tmp_path, content):
    path = save(tmp_path, "gold.jsonl.gz", gzip.compress(content.encode()))
    assert list(read_json_rows(path)) == [(f"{path}, line 1", ROWS[0]), (f"{path}, line 2", ROWS[1])]


@pytest.mark.parametrize("broken", ['{"id": ', "3"])
def test_a_broken_benchmark_row_is_an_error(tmp_path, broken):
    with pytest.raises(InputError, match=r"gold\.jsonl, line 2"):
        list(read_json_rows(save(tmp_path, "gold.jsonl", f"{LINES[0]}\n{broken}\n")))


WORDS = st.text('a é🙂"\\/,]}\n', max_size=6)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.dictionaries(WORDS, VALUES, max_size=3), min_size=1, max_size=3), st.booleans(), st.integers(1, 40))
def test_values_survive_any_chunk_boundary(rows, as_array, chunk):
    rows = rows * 20
    content = json.dumps(rows, indent=1) if as_array else "\n".join(map(json.dumps, rows))
    file = File("a.json", "a.json", lambda: io.BytesIO(content.encode()), pytest.fail)
    with mock.patch.object(json_rows, "_CHUNK", chunk):
        found = list(scan_json(file))
    assert [row.value for row in found] == rows
    assert as_array or [row.line for row in found] == list(range(1, len(rows) + 1))


@pytest.mark.parametrize(
    "frame",
    [
        {"Town": {"0": "Venn", "1": "Esk"}, "People": {"0": 410, "1": 90}},
        {"columns": ["Town", "People"], "index": [0, 1], "data": [["Venn", 410], ["Esk", 90]]},
        {"columns": ["Town", "People"], "data": [["Venn", 410], ["Esk", 90]]},
    ],
)
def test_a_pandas_frame_is_read_by_row(tmp_path, frame):
    (document,) = read_cleanly(tmp_path, "a.json", json.dumps(frame))
    assert [(sentence.location, sentence.text) for sentence in document.sentences] == [
        ("row 1", "Town: Venn; People: 410"),
        ("row 2", "Town: Esk; People: 90"),
    ]


@pytest.mark.parametrize(
    ("value", "sentences"),
    [
        ({"Venn": {"2022": 410}, "Esk": {"2022": 90}}, ["Venn. 2022: 410", "Esk. 2022: 90"]),
        ({"columns": ["People"], "index": ["Venn"], "data": [[410]]}, ["index: Venn; People: 410"]),
        ({"Town": ["Venn", "Esk"], "People": [None, 90]}, ["Town: Venn, Esk; People: null, 90"]),
    ],
)
def test_values_stay_with_what_names_them(tmp_path, value, sentences):
    assert texts(read_cleanly(tmp_path, "a.json", json.dumps(value))) == sentences


def test_a_setting_among_flags_does_not_name_its_object(tmp_path):
    cafe = {"open": True, "wifi": "free", "parking": {"street": True}}
    assert texts(read_cleanly(tmp_path, "a.json", json.dumps(cafe)))[-1] == "parking. street: true"


def test_a_body_that_is_no_prose_is_a_value(tmp_path):
    content = json.dumps([{"model": "Passat", "body": "Estate"}])
    assert texts(read_cleanly(tmp_path, "a.json", content)) == ["model: Passat; body: Estate"]
