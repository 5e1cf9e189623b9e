"""The shapes that chatbots' answers have, each as a sound answer and its faulty twin, on the real models."""

import pytest
from support import write_files, write_rows

pytestmark = pytest.mark.models

DEPOSIT = "The deposit for a canoe is £40. Canoes must be back by dusk."
SYNC = "Run skiff sync --keep-local to copy the files. The client has a method fetch_rows for reading them."


@pytest.mark.parametrize(
    ("shape", "sound", "faulty", "evidence"),
    [
        ("<think>Maybe £10? No.</think>\nThe deposit for a canoe is {}.", "£40", "£90", DEPOSIT),
        ("Perhaps it is free.\n</think>\n\nThe deposit for a canoe is {}.", "£40", "£90", DEPOSIT),
        ('{{"answer": "The deposit for a canoe is {}.", "confidence": 0.8}}', "£40", "£90", DEPOSIT),
        ('```json\n{{"item": "canoe", "deposit": "{}"}}\n```', "£40", "£90", DEPOSIT),
        ("Two rules: 1. Pay a deposit of {} for a canoe. 2. Bring it back by dusk.", "£40", "£90", DEPOSIT),
        (
            "# Canoe deposit {} to £40\n\nCanoes must be back by dusk.",
            "rises",
            "falls",
            f"{DEPOSIT} The canoe deposit rose to £40.",
        ),
        pytest.param(
            "Feel free to {} on the lake.",
            "fish",
            "swim",
            "Fishing is allowed on the lake. Swimming in the lake is banned.",
            marks=pytest.mark.xfail(strict=True, reason='The reader takes "free" for a price.'),
        ),
        ("The icing contains brilliant {} dye.", "green", "blue", "The icing contains brilliant green dye."),
        ("The documents don't say {}.", "who owns the lake", "how much the deposit is", DEPOSIT),
        ("Canoes must be back by dusk, but the passages don't give {}.", "a phone number", "the deposit", DEPOSIT),
        ("Thanks for asking! Ring us on {}.", "0113-496-0123", "0113 496 0132", "Ring us on (0113) 496 0123."),
        ("You can book at {}.", "example.org/book", "example.org/booking", "You can book at https://example.org/book."),
        ("Run `skiff sync {}` to copy the files.", "--keep-local", "--keep-locals", SYNC),
        ("Run `skiff {}` to copy the files.", "sync", "synchronise", SYNC),
        ("```python\nrows = client.{}()\nprint(rows)\n```", "fetch_rows", "fetch_all_rows", SYNC),
        (
            '{} said, "The lake is too shallow."',
            "Una Frost",
            "Ben Oakes",
            '"The lake is too shallow," said Una Frost. Ben Oakes said, "The jetty is sound."',
        ),
        (
            "The study found that {}.",
            "the lake warmed by two degrees",
            "reeds prevent algae",
            "The lake warmed by two degrees.\n\nReferences\n\n1. Frost, U. Reeds prevent algae. Ponds 2 (2004).",
        ),
    ],
)
def test_the_faulty_twin_alone_is_flagged(checker, shape, sound, faulty, evidence):
    assert [checker.check(shape.format(words), evidence).flagged for words in (sound, faulty)] == [False, True]


@pytest.mark.parametrize("text", ["Run skiff sync --purge to copy the files.", "```sh\nskiff sync --purge\n```"])
def test_an_invented_flag_is_marked(checker, text):
    (claim,) = checker.check(text, SYNC).claims
    assert [span.text.lstrip("-") for span in [*claim.unbacked, *claim.differences]] == ["purge"]


def test_a_false_remark_on_the_sources_cites_what_they_say(checker):
    text = "The context doesn't cover that."
    (claim,) = checker.check(text, DEPOSIT, question="How much is the deposit for a canoe?").claims
    assert (claim.claim, claim.label, claim.evidence[0].text) == (text, "REFUTES", "The deposit for a canoe is £40.")


def test_a_true_refusal_passes_and_is_counted(cli, tmp_path):
    texts = [
        "The documents don't say who owns the lake.",
        "No idea, sorry.",
        "Hello there!",
        "Canoes must be back by dusk.",
    ]
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": text, "evidence": DEPOSIT} for text in texts])
    run = cli("check", "--texts", rows, "--fail-on", "unsupported")
    assert run.code == 0 and "3 in which nothing was checked, 2 of them a refusal" in " ".join(run.err.split())


def test_a_row_has_its_own_evidence_and_the_sources(cli, tmp_path):
    rows = write_rows(tmp_path / "rows.jsonl", [{"text": f"{DEPOSIT} The jetty is oak.", "evidence": DEPOSIT}])
    sources = write_files(tmp_path / "sources", {"jetty.txt": "The jetty is oak."})
    (report,) = cli("check", "--texts", rows, "--source", sources, "--json").rows
    assert [claim["evidence"][0]["document"] for claim in report["claims"]] == ["evidence-1", "evidence-1", "jetty.txt"]


def test_an_answer_that_quotes_its_passage_is_no_copy(checker):
    text = f"{DEPOSIT} The jetty is oak. The lake is shallow."
    assert checker.check(text, {"text": text, "url": "https://example.org/lake"}).warnings == ()


def test_a_remark_on_one_passage_is_judged_by_that_passage(checker):
    texts = (f"Passage {n} doesn't say how much the deposit is." for n in (1, 2))
    assert [checker.check(text, [SYNC, DEPOSIT]).flagged for text in texts] == [False, True]
