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
        ("£40", "cp1252"),
        ("“Yes”", "cp1252"),
        ("5 µg", "cp1252"),
        ("20°C", "utf-8"),
        ("£40", "utf-16-le"),
        ("£40", "utf-16-be"),
        (RUSSIAN, "utf-8"),
        (RUSSIAN, "utf-16-le"),
    ],
)
def test_a_short_text_is_read(tmp_path, text, encoding):
    assert texts(read_cleanly(tmp_path, "a.txt", text.encode(encoding))) == [text]


def test_another_script_asks_for_its_encoding(tmp_path):
    path = save(tmp_path, "a.txt", RUSSIAN.encode("cp1251"))
    documents, [warning] = read_all(path)
    assert documents == [] and "--encoding" in warning
    assert texts(read_all(path, encoding="cp1251")[0]) == [RUSSIAN]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16-le"])
@pytest.mark.parametrize("start", [65_535, 65_536, 200_000])
def test_a_sign_late_in_a_stream_is_read(make_file, encoding, start):
    content = ("a mill\n" * 30_000)[:start] + "£40\n"
    with make_file("costs.csv", content.encode(encoding)).open_text() as stream:
        assert stream.read() == content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("shift", range(4))
def test_a_sample_may_end_within_a_character(make_file, encoding, shift):
    content = "a" * shift + "mill 🙂🙂🙂🙂 " * 9_000
    assert make_file("a.txt", content.encode(encoding)).read_text() == content


def test_a_byte_order_mark_overrules_the_named_encoding(tmp_path):
    documents, _ = read_all(save(tmp_path, "a.txt", "It cost £40.".encode("utf-16")), encoding="cp1250")
    assert texts(documents) == ["It cost £40."]


def test_the_encoding_can_be_named(tmp_path):
    documents, _ = read_all(save(tmp_path, "a.txt", "Łódź has a mill.".encode("cp1250")), encoding="cp1250")
    assert texts(documents) == ["Łódź has a mill."]


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(("encoding", "message"), [("utf-8", "is not in utf-8"), ("utf-9", "not a known encoding")])
def test_a_wrong_encoding_is_named(tmp_path, name, encoding, message):
    documents, [warning] = read_all(save(tmp_path, name, b"Cost\n\xa340"), encoding=encoding)
    assert documents == []
    assert message in warning
