import pytest
from readers.saved_files import read_all, read_cleanly, save, texts

WESTERN = "Zoë’s café cost £40.\r\n\r\nIt closed – in 1950."
WIDE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
RUSSIAN = "Старая мельница открылась весной, и на ней работало сорок человек из соседней деревни."


@pytest.mark.parametrize("encoding", [*WIDE, "cp1252"])
def test_spans_point_into_the_decoded_text(tmp_path, encoding):
    [document] = read_cleanly(tmp_path, "cafe.txt", WESTERN.encode(encoding))
    assert texts([document]) == ["Zoë’s café cost £40.", "It closed – in 1950."]
    assert [WESTERN[sentence.start : sentence.end] for sentence in document.sentences] == texts([document])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("It cost £40.", "cp1252"),
        ("Größe: 5 m².", "cp1252"),
        ("The café in Zürich closed.", "mac-roman"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "utf-16-le"),
    ],
)
def test_legacy_encodings_are_found(tmp_path, text, encoding):
    assert texts(read_cleanly(tmp_path, "a.txt", text.encode(encoding))) == [text]


def test_a_windows_byte_late_in_a_stream_is_read(tmp_path):
    content = b"Town,Cost\n" + b"Venn,a plain and rather long remark\n" * 2_500 + b"Orwell,\xa340\n"
    assert texts(read_cleanly(tmp_path, "costs.csv", content))[-1] == "costs. Town: Orwell; Cost: £40"


def test_utf8_with_a_pasted_windows_byte_keeps_both(tmp_path):
    assert texts(read_cleanly(tmp_path, "a.txt", "Zoë’s café cost ".encode() + b"\xa340.")) == ["Zoë’s café cost £40."]


def test_the_encoding_can_be_named(tmp_path):
    documents, _ = read_all(save(tmp_path, "a.txt", "Łódź has a mill.".encode("cp1250")), encoding="cp1250")
    assert texts(documents) == ["Łódź has a mill."]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "is not in utf-8"), ("utf-9", "not a known encoding")])
def test_a_wrong_encoding_is_named(tmp_path, name, encoding, message):
    documents, [warning] = read_all(save(tmp_path, name, b"Cost\n\xa340"), encoding=encoding)
    assert documents == []
    assert message in warning
