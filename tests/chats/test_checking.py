"""Chats, many texts, streams and the async forms, on the real models."""

import asyncio
import random
import threading
from itertools import count, islice, pairwise

import pytest
from support import MILL

from claimgraph import Checker, InputError, Settings
from claimgraph.testing import assert_supported

pytestmark = pytest.mark.models

PAGE = f"{MILL} It was designed by Ada Bell, who was born in 1850. The Orwell bridge opened in 1982."
SOUND, WRONG = "The Venn mill opened in 1902.", "The Venn mill closed in 1975."


def call(arguments, result):
    return [
        {"role": "assistant", "tool_calls": [{"id": "c", "function": {"name": "look_up", "arguments": arguments}}]},
        {"role": "tool", "tool_call_id": "c", "content": result},
    ]


def chat(*turns, calls=None):
    said = [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(turns)]
    return [said[0], *(calls or call({}, PAGE)), *said[1:]]


@pytest.mark.parametrize(
    ("turns", "claim", "outcome"),
    [
        (["When did the Venn mill open?", "In 1902. More?", "When did it close?", "1975."], WRONG, "refuted"),
        (
            ["Describe the Venn mill.", SOUND, "How many people did it employ?", "40."],
            "The Venn mill employed 40 people.",
            "supported",
        ),
        (
            ["Who designed the mill?", "It was by Ada Bell.", "When was she born?", "1850."],
            "Ada Bell was born in 1850.",
            "supported",
        ),
        (["Who designed the Venn mill?", "Ada Bell did.", "When did it open?", "1902."], SOUND, "supported"),
        (
            ["When did the mill close?", "Which mill?", "The Venn mill.", "1950."],
            "The mill closed in 1950.",
            "supported",
        ),
        (["Describe the Venn mill.", SOUND, "Are you sure?", "Yes, it opened in 1902."], SOUND, "supported"),
        (
            ["When did the Venn mill open?", "1902.", "And the Orwell bridge?", "It opened in 1902."],
            "The Orwell bridge opened in 1902.",
            "refuted",
        ),
        (
            ["When did the Venn mill open?", "1902. Anything else?", "The Orwell bridge", "1902."],
            "The Orwell bridge: 1902.",
            "refuted",
        ),
        (["Do you know when the Venn mill opened?", "Yes. It opened in 1902."], SOUND, "supported"),
        (
            ["Describe the Venn mill.", "It has a red roof.", "Really?", "It has a red roof."],
            "The Venn mill has a red roof.",
            "unsettled",
        ),
    ],
)
def test_earlier_turns_complete_an_answer_and_never_back_it(checker, turns, claim, outcome):
    assert [(own.claim, own.outcome) for own in checker.check(messages=chat(*turns)).claims] == [(claim, outcome)]


def test_a_yes_to_the_users_own_statement_is_not_let_through(checker):
    assert checker.check(messages=chat(f"{WRONG} Is that right?", "Yes.")).flagged
    assert checker.check(messages=chat(f"I heard that {WRONG}", "That's right.")).flagged
    assert checker.check("Yes.", "We do not deliver when it snows.", question="Do you deliver when it snows?").flagged


def test_a_greeting_needs_no_evidence_and_a_word_before_a_call_is_no_claim(checker):
    greeting = [{"role": "user", "content": "Hi"}, {"role": "assistant", "content": "Hello! How can I help?"}]
    calls = call({}, MILL)
    calls[0]["content"] = "Let me check."
    reports = checker.check_many([greeting, chat("When did the Venn mill open?", "In 1902.", calls=calls)])
    assert [(own.flagged, [claim.claim for claim in own.claims]) for own in reports] == [(False, []), (False, [SOUND])]


def test_a_call_tells_what_its_result_is_about_but_backs_nothing(checker):
    calls = [*call({"town": "Venn"}, {"people": 410}), *call({"town": "Orwell"}, {"people": 980})]
    report = checker.check(
        messages=chat("Are Venn and Orwell big?", "Venn has 980 people. Orwell has 980 people.", calls=calls)
    )
    assert [own.outcome == "supported" for own in report.claims] == [False, True]
    red = "The Venn mill is red."
    assert checker.check(messages=chat(f"{red} Or not?", red, calls=call({"query": red}, MILL))).flagged


def test_check_many_takes_each_shape_and_goes_on_after_a_broken_row(checker):
    rows = [
        SOUND,
        (WRONG, PAGE),
        {"id": "x", "response": SOUND},
        {"messages": [{"role": "user"}]},
        chat("Hm?", WRONG),
        7,
    ]
    reports = list(checker.check_many(rows, MILL))
    assert [(own.id, own.flagged) for own in reports] == [
        (1, False),
        (2, True),
        ("x", False),
        (4, None),
        (5, True),
        (6, None),
    ]
    assert reports[3].error.startswith("Text 4: message 1: It has no content.")
    assert reports[0].claims == checker.check(SOUND, MILL).claims
    with pytest.raises(InputError, match="call `check`"):
        checker.check_many(SOUND, MILL)


@pytest.mark.parametrize("rest", [WRONG, ""])
def test_check_many_reads_only_a_batch_ahead(checker, rest):
    numbers = count()
    reports = checker.check_many((rest if n else SOUND for n in numbers), MILL)
    assert len(list(islice(reports, 3))) == 3
    assert next(numbers) <= 64


def test_the_risk_is_the_worst_sentences_however_long_the_text(checker):
    padding = " The Venn mill employed 40 people." * 10
    risks = [
        own.risk
        for own in checker.check_many([SOUND, SOUND + padding, WRONG, WRONG + padding, "Sorry, I can't tell."], MILL)
    ]
    assert risks[0] == pytest.approx(risks[1], abs=0.02)
    assert risks[2] == risks[3] > 0.5 > 0.05 > risks[1] > risks[4] == 0
    for text in ("The Venn mill opened in 1902, see https://venn.example/book.", "The Venn mill opened in 1902 [2]."):
        assert checker.check(text, MILL).risk >= 0.5


def test_a_maximum_risk_decides_what_is_flagged_and_leaves_the_verdicts():
    lax, strict = (Checker(settings=Settings(max_risk=cut)) for cut in (1.0, 0.0))
    assert [(own.flagged, own.claims[0].label) for own in (lax.check(WRONG, MILL), strict.check(SOUND, MILL))] == [
        (False, "REFUTES"),
        (True, "SUPPORTS"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        f"{SOUND} It closed in 1975. Dr. Bell was born in 1850. [1] It had staff (Smith 2020). I hope this helps!",
        "# The mill\n\nThe Venn mill:\n- Opened: 1902\n- Staff\n  - 40 people\n- Closed: 1975\n\nThat is all.",
        f"<think>It may be red. It may be old. Who can tell me?</think>{SOUND} Run `venn --flood-gates` to see it.",
        '{"answer": "The Venn mill opened in 1902. It closed in 1975. It was a mill.", "confidence": "It is high."}',
        f"{SOUND}\n\n| Place | Opened |\n|---|---|\n| Venn mill | 1902 |\n| Orwell bridge | 1950 |\n\n"
        "The documents do not mention a fire.",
    ],
)
def test_a_stream_gives_each_verdict_of_the_whole_text_once(checker, text):
    draw, whole = random.Random(0), checker.check(text, PAGE)
    for pieces in (2, 12, len(text)):
        cuts = [0, *sorted(draw.sample(range(len(text)), pieces)), len(text)]
        stream = checker.check_stream([text[start:end] for start, end in pairwise(cuts)], PAGE)
        assert sorted(stream, key=lambda own: own.start) == list(whole.claims)
        assert stream.report == whole


def test_a_stream_gives_a_verdict_before_the_answer_ends_and_again_if_references_change_it(checker):
    text = (
        "The Venn mill opened in 1902 [1]. It employed 40 people in all. It closed in 1950.\n\nSources:\n[1] Bridges\n"
    )
    evidence = [{"title": "Mills", "text": MILL}, {"title": "Bridges", "text": "The Orwell bridge opened in 1982."}]
    stream = checker.check_stream((word + " " for word in text.split(" ")), evidence)
    firsts = [(own.outcome, "closed" in stream.text) for own in stream if own.start == 0]
    assert firsts == [("supported", False), ("miscited", True)]


def test_the_async_forms_agree_and_leave_the_loop_free(checker, monkeypatch):
    async def arriving(items):
        for item in items:
            await asyncio.sleep(0)
            yield item

    async def run():
        stream = checker.check_stream(arriving([f"{SOUND} The Venn mill cl", None, "osed in 1975."]), MILL)
        return [
            [(await checker.averify(own, MILL)).outcome for own in (SOUND, WRONG)],
            [
                own.claims[0].outcome
                for own in await asyncio.gather(*(checker.acheck(own, MILL) for own in (SOUND, WRONG)))
            ],
            [own.claims[0].outcome async for own in checker.acheck_many([SOUND, WRONG], MILL)],
            [own.claims[0].outcome async for own in checker.acheck_many(arriving([SOUND, WRONG]), MILL)],
            [own.outcome async for own in stream],
        ]

    threads, prepare = set(), checker.prepare
    monkeypatch.setattr(checker, "prepare", lambda *given: threads.add(threading.current_thread()) or prepare(*given))
    assert asyncio.run(run()) == [["supported", "refuted"]] * 5
    assert threads
    assert threading.current_thread() not in threads


def test_a_source_that_fails_ends_an_async_run_after_what_came_before(checker):
    async def failing():
        yield SOUND
        raise OSError("gone")

    async def run():
        async for report in checker.acheck_many(failing(), MILL):
            seen.append(report.id)

    seen = []
    with pytest.raises(OSError, match="gone"):
        asyncio.run(run())
    assert seen == [1]


def test_assert_supported_shows_only_what_is_doubted_or_unchecked():
    assert assert_supported("1902.", MILL, question="When did the Venn mill open?").flagged is False
    with pytest.raises(AssertionError) as failure:
        assert_supported(f"It employed 40 people. {WRONG}", [{"id": "kb-1", "text": MILL}])
    assert [words in str(failure.value) for words in (WRONG, '"It closed in 1950."', "kb-1", "SUPPORTED")] == [
        True
    ] * 3 + [False]
    with pytest.raises(AssertionError, match="COULD NOT CHECK"):
        assert_supported(SOUND, MILL, checker=Unable())


class Unable(Checker):
    def problem(self, claim, **_):
        return "It is too long."


def test_a_notebook_shows_verdicts_and_keeps_markup_as_text(checker):
    report = checker.check(f"{WRONG} It had <script>alert(1)</script> `<b>` wheels.", [{"title": "<i>T", "text": MILL}])
    for shown in (report._repr_html_(), report.claims[0]._repr_html_(), checker.verify(WRONG, MILL)._repr_html_()):
        assert ("Refuted by these sources" in shown, "It closed in 1950." in shown) == (True, True)
    assert ("<script" in report._repr_html_(), "&lt;i&gt;T" in report._repr_html_()) == (False, True)
