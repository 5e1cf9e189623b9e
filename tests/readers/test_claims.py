import gzip
import io
import json
import sys
from pathlib import Path

import pytest
from readers.saved_files import save, zipped

from claimgraph.core.errors import InputError
from claimgraph.core.records import Given
from claimgraph.readers.claim_rows import ClaimRow
from claimgraph.readers.claims import read_claims

CLAIMS = ["The mill, Zoë said, opened.", '"Old Venn" cost £40.']
LINES = "\n".join(json.dumps({"claim": claim}) for claim in CLAIMS)
QUOTED = '"The mill, Zoë said, opened."\n"""Old Venn"" cost £40."\n'


def read(folder, name, content):
    return list(read_claims(save(folder, name, content)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.txt", "\r\n\r\n".join(CLAIMS)),
        ("c.txt", "\r".join(CLAIMS).encode("cp1252")),
        ("c.txt", LINES),
        ("c.csv", f"claim\n{QUOTED}"),
        ("c.csv", "Claim\n" + "\n".join(CLAIMS)),
        ("c.csv", f"Claims\n\nNote; CLAIM ;\n;{CLAIMS[0]};\n;;\nx;{CLAIMS[1]};\n".encode("utf-16")),
        ("c.csv", f"note,claim\nx,{CLAIMS[0]}\ny,{CLAIMS[1]}\n"),
        ("c.tsv", f"claim\tnote\n{CLAIMS[0]}\n{CLAIMS[1]}\tx\n"),
        ("c.txt", f"claim\tnote\n{CLAIMS[0]}\tx\n{CLAIMS[1]}\ty\n"),
        ("c.json", json.dumps(CLAIMS)),
        ("c.json", json.dumps({"claims": CLAIMS})),
        ("c.jsonl", json.dumps([{"Claim": claim} for claim in CLAIMS], indent=2)),
        ("c.jsonl.gz", gzip.compress(LINES.encode())),
        ("c.zip", zipped({"c.jsonl": LINES})),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_claims_read_the_same_in_every_format(tmp_path, name, content):
    rows = [(row.id, row.claim, row.evidence, row.error) for row in read(tmp_path, name, content)]
    assert rows == [(1, CLAIMS[0], None, None), (2, CLAIMS[1], None, None)]


@pytest.mark.parametrize("content", ["\n".join(CLAIMS), LINES, f"claim\n{QUOTED}"])
def test_a_dash_is_standard_input(monkeypatch, content):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    rows = list(read_claims(Path("-")))
    assert [row.claim for row in rows] == CLAIMS
    assert rows[0].place.startswith("standard input, line ")


def test_a_row_keeps_its_id_evidence_label_and_place(tmp_path):
    content = 'id,claim,evidence,label\n\n007,It opened.,"It\nopened.",true\n'
    place = f"{tmp_path / 'c.csv'}, line 3"
    assert read(tmp_path, "c.csv", content) == [
        ClaimRow("007", "It opened.", (Given("It\nopened."),), "true", place, None)
    ]


def test_ids_keep_their_json_type(tmp_path):
    content = json.dumps([{"id": id, "claim": "It opened."} for id in (0, "7", None, 9.0)])
    assert [row.id for row in read(tmp_path, "c.json", content)] == [0, "7", 3, 9]


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        ("One.", ("One.",)),
        (["One.", "Two."], ("One.", "Two.")),
        ([], ()),
        ("", ("",)),
        ("[1] One [2]", ("[1] One [2]",)),
        ([[[12, 34, "Venn_mill", 0]]], None),
        ([[[12, None, None, None]]], None),
        ({"42": [{"sentences": [0], "label": "SUPPORT"}]}, None),
        ({}, None),
    ],
)
def test_own_evidence_is_text_and_gold_evidence_never_is(tmp_path, evidence, expected):
    files = {"c.jsonl": json.dumps({"claim": "It opened.", "evidence": evidence})}
    for name, write in (("json.tsv", json.dumps), ("pandas.tsv", repr)):
        files[name] = f"claim\tevidence\nIt opened.\t{evidence if isinstance(evidence, str) else write(evidence)}\n"
    for name, content in files.items():
        [row] = read(tmp_path, name, content)
        assert (row.evidence and tuple(own.text for own in row.evidence), row.error) == (expected, None)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", '{"claim": "A."}\n{"claim": "B\n{"claim": "C."}'),
        ("c.jsonl", '{"claim": "A."}\n{"claim": 5}\n{"claim": "C."}'),
        ("c.jsonl", '{"claim": "A."}\n{"claim": "B.", "evidence": 5}\n{"claim": "C."}'),
        ("c.jsonl", '{"claim": "A."}\nnull\n{"claim": "C."}'),
        ("c.csv", "claim,note\nA.,x\n,y\nC.,z"),
        ("c.csv", "claim,note\nA.,x\nB, or not.,y\nC.,z"),
    ],
)
def test_a_broken_row_is_yielded_with_its_place(tmp_path, name, content):
    first, broken, last = read(tmp_path, name, content)
    assert (first.error, last.error, last.id, last.claim) == (None, None, 3, "C.")
    assert broken.error.startswith(f"{broken.place}: ")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.txt", " \n", "is empty"),
        ("c.csv", "id,claim\n", "holds no claims"),
        ("c.json", "[]", "holds no claims"),
        ("c.txt", bytes(range(256)), "is binary"),
        ("c.xlsx", zipped({"xl/workbook.xml": "<workbook/>"}), "Save it as CSV"),
        ("c.csv", "id,remark\n1,It opened.\n", "no claim column; its columns are 'id', 'remark'"),
        ("c.jsonl", '{"id": 1, "remark": "It opened."}', "no claim column; its columns are 'id', 'remark'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_no_use_is_an_error(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, name, content)


def test_a_missing_file_or_a_folder_is_an_error(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        list(read_claims(tmp_path / "gone.txt"))
    with pytest.raises(InputError, match="is a folder"):
        list(read_claims(tmp_path))


def test_a_pandas_frame_is_read_by_row(tmp_path):
    frame = {"id": {"0": 7, "1": 9}, "claim": dict(enumerate(CLAIMS))}
    rows = read(tmp_path, "a.json", json.dumps(frame))
    assert [(row.id, row.claim) for row in rows] == list(zip((7, 9), CLAIMS, strict=True))


def test_evidence_saved_from_a_numpy_array_stays_apart(tmp_path):
    (row,) = read(tmp_path, "a.csv", """claim,evidence\nIt ran.,"['It opened.' ""It's shut.""\n 'It fell.']"\n""")
    assert [own.text for own in row.evidence] == ["It opened.", "It's shut.", "It fell."]
