import pytest

from claimgraph.core.errors import InputError
from claimgraph.readers import subtitles


def srt(*texts):
    cues = (f"{n + 1}\n00:01:{2 * n:02},000 --> 00:01:{2 * n + 2:02},000\n{text}\n" for n, text in enumerate(texts))
    return "\n".join(cues)


@pytest.fixture
def said(make_file):
    def read(text):
        (document,) = subtitles.read(make_file("talk.srt", text))
        return [(own.speaker, own.text) for own in document.sentences]

    return read


def test_a_sentence_runs_across_cues_and_has_its_speaker_and_time(make_file):
    text = (
        "WEBVTT - A talk\nKind: captions\n\nSTYLE\n::cue { color: red }\n\nopening\n01:05.000 --> 01:07.000 line:0\n"
        "<v.loud Anne Bell>It is a <i>myth</i> that\n\nNOTE The mill had 400 staff.\n\nsecond cue\n"
        "01:07.000 --> 01:09.000\nthe mill burned in 1960.\n\n1:01:09.000 --> 1:01:11.000\n"
        "<v Bob>R&amp;D ended.</v>\n\n"
        "1:01:11.000 --> 1:01:12.000\nWho says so?\n"
    )
    (document,) = subtitles.read(make_file("talk.vtt", text))
    assert [(own.location, own.speaker, own.text) for own in document.sentences] == [
        ("Anne Bell, 00:01:05", "Anne Bell", "It is a myth that the mill burned in 1960."),
        ("Bob, 01:01:09", "Bob", "R&D ended."),
        ("01:01:11", "", "Who says so?"),
    ]


@pytest.mark.parametrize("change", [("\n", "\n"), ("\n", "\r\n"), ("\n", "\r"), ("\n\n", "\n"), ("\n\n", "\n \n\n")])
def test_cue_numbers_are_left_out_and_figures_are_not(said, change):
    assert said(srt("The mill opened in", "1902", "and had 40 staff.").replace(*change)) == [
        ("", "The mill opened in 1902 and had 40 staff.")
    ]


@pytest.mark.parametrize(
    ("cues", "expected"),
    [
        (
            ["ANNE: It shut.", "It was sold.", "BOB: No."],
            [("Anne", "It shut."), ("Anne", "It was sold."), ("Bob", "No.")],
        ),
        (["Anne Bell: It shut", "Anne Bell: in May.", "Bob: No."], [("Anne Bell", "It shut in May."), ("Bob", "No.")]),
        (["ANNE: It shut", "- Did it?\n- Yes."], [("Anne", "It shut"), ("", "Did it?"), ("", "Yes.")]),
        ([">> Anne: It shut. >> It did not."], [("Anne", "It shut."), ("", "It did not.")]),
        (["ANNE: It shut.", "[Bob] It did not."], [("Anne", "It shut."), ("", "It did not.")]),
        (["Myth: the mill burned.", "It shut."], [("", "Myth: the mill burned."), ("", "It shut.")]),
        (["It fell to", "-5 degrees."], [("", "It fell to -5 degrees.")]),
        (["It is a myth that...", "...it burned."], [("", "It is a myth that it burned.")]),
        (["{\\an8}[door slams]", "(sighs)", "It (the mill) shut."], [("", "It (the mill) shut.")]),
        (["It is a myth that", "[music]", "it burned."], [("", "It is a myth that it burned.")]),
        (["It is not", "true", "It burned."], [("", "It is not true"), ("", "It burned.")]),
    ],
)
def test_speakers_and_what_is_not_speech(said, cues, expected):
    assert said(srt(*cues)) == expected


def test_rolling_captions_are_read_once(said):
    cues = [
        " \nthe<00:00:01.000><c> mill</c> opened",
        "the mill opened\n ",
        "the mill opened\nin 1902",
        "in 1902 and shut",
    ]
    assert said(srt(*cues)) == [("", "the mill opened in 1902 and shut")]


def test_captions_without_stops_are_cut_where_no_phrase_is_open(said):
    talk = "so we walked round the old mill and looked at every wheel there"
    assert said(
        srt(f"well {talk}", f"then {talk}", "and it is a myth that", "it burned", *map(f"{{}} {talk}".format, "ab"))
    )[0] == ("", f"well {talk} then {talk} and it is a myth that it burned")


def test_a_file_without_cues_is_refused(said):
    with pytest.raises(InputError, match=r"sources/talk.srt has no timed cues. Export"):
        said("1\n00:01 -> 00:02\nIt shut.")
