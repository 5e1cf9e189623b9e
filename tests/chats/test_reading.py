"""Chats and the exports of other tools, as rows."""

import csv
import json
import random

import numpy as np
import pytest
from pydantic import BaseModel
from support import MILL, write_rows

from claimgraph import InputError
from claimgraph.core.records import Given
from claimgraph.readers.chats import read_chat
from claimgraph.readers.claim_rows import LABELLED_TEXTS, TEXTS, read_row
from claimgraph.readers.claims import read_claims

ASKED, ANSWER = {"role": "user", "content": "When did Venn's mill close?"}, "In 1950."
ARGUMENTS = {"query": "Venn", "town": "Venn, Kent", "year": 1975}
CALL = {"id": "c1", "type": "function", "function": {"name": "find_mill", "arguments": json.dumps(ARGUMENTS)}}
OPENAI = [
    {"role": "system", "content": "The mill closed in 1999."},
    {"role": "user", "content": [{"type": "text", "text": ASKED["content"]}, {"type": "image_url", "image_url": {}}]},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "c1", "content": MILL},
    {"role": "assistant", "content": ANSWER, "refusal": None, "tool_calls": None},
]
ANTHROPIC = [
    ASKED,
    {
        "role": "assistant",
        "content": [
            {"type": "tool_use", "id": "c1", "name": "find_mill", "input": ARGUMENTS},
        ],
    },
    {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": MILL}]}],
    },
    {
        "role": "assistant",
        "content": [
            {"type": "thinking", "thinking": "Perhaps 1975."},
            {"type": "text", "text": "In "},
            {"type": "text", "text": "1950", "citations": [{}]},
            {"type": "text", "text": "."},
        ],
    },
]
RESPONSES = [
    ASKED,
    {"type": "reasoning", "summary": []},
    {"type": "function_call", "id": "fc", "call_id": "c1", **CALL["function"]},
    {"type": "function_call_output", "call_id": "c1", "output": MILL},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
]


def with_result(content):
    return [*OPENAI[:3], {"role": "tool", "tool_call_id": "c1", "content": content}, OPENAI[-1]]


@pytest.mark.parametrize("messages", [OPENAI, ANTHROPIC, RESPONSES, [*OPENAI, {"role": "user", "content": "Thanks"}]])
def test_each_shape_gives_the_answer_the_tools_result_and_the_question(messages):
    evidence = (Given(MILL, "c1", "find mill, town: Venn"),)
    assert read_chat(messages) == (ANSWER, evidence, f"User: {ASKED['content']}")


def test_an_sdks_object_is_read_as_its_fields():
    class Message(BaseModel):
        role: str = "assistant"
        content: str = ANSWER

    assert read_chat([*OPENAI[:-1], Message()]) == read_chat(OPENAI)


def test_nothing_that_was_said_is_evidence_and_a_given_text_follows_the_messages():
    said = [OPENAI[0], ASKED, {"role": "assistant", "content": ANSWER}, {"role": "user", "content": "Why?"}]
    assert read_chat(said, "A fire.") == ("A fire.", None, f"User: {ASKED['content']}\nAssistant: {ANSWER}\nUser: Why?")


def test_what_is_said_beside_a_call_is_a_part_of_the_answer():
    assert read_chat([ASKED, {**OPENAI[2], "content": "It is red."}, *OPENAI[3:]]).text == f"It is red.\n\n{ANSWER}"


def test_langchains_saved_messages():
    saved = [
        {"type": "human", "data": {"content": "When?"}},
        {"type": "constructor", "kwargs": {"type": "ai", "content": ANSWER}},
    ]
    assert read_chat(saved) == (ANSWER, None, "User: When?")


@pytest.mark.parametrize(
    ("arguments", "result", "evidence"),
    [
        ({"built": 1902, "order": 17, "amount": 500}, "Old.", [("Old.", "find, order: 17")]),
        ({"colour": "red", "shop_id": "500"}, "Old.", [("Old.", "find, shop id: 500")]),
        ({"q": "the mill is red"}, '{"query": "the mill is red", "results": []}', []),
        ({"q": "the mill is red"}, "No results for: The mill is red", [("No results for", "find")]),
        ({"q": "the mill is red"}, "The mill is red.", [("The mill is red.", "find")]),
    ],
)
def test_what_the_model_asked_a_tool_backs_nothing(arguments, result, evidence):
    asked = {"role": "user", "content": "Was the red mill built in 1902? I paid 500 for order 17."}
    call = {"role": "assistant", "tool_calls": [{"id": "c1", "name": "find", "args": arguments}]}
    assert [(own.text, own.title) for own in read_chat([asked, call, *with_result(result)[3:]]).evidence] == evidence


@pytest.mark.parametrize(
    ("row", "text", "evidence"),
    [
        (
            {"text": ANSWER, "evidence": MILL, "conversation": "c-17", "turns": 3, "tools_called": ["find"]},
            ANSWER,
            [MILL],
        ),
        ({"response": ANSWER, "context": [ASKED], "evidence": float("nan")}, ANSWER, []),
        ({"actual_output": ANSWER, "retrieval_context": [], "context": [MILL]}, ANSWER, []),
        ({"response": ANSWER, "contexts": np.array([MILL, "Old mill."])}, ANSWER, [MILL, "Old mill."]),
        ({"input": OPENAI[:-1], "output": OPENAI[-1]}, ANSWER, [MILL]),
        ({"messages": [*OPENAI, ASKED], "response": ""}, "", [MILL]),
    ],
)
def test_rows_as_logs_and_tables_have_them(row, text, evidence):
    found = read_row(row, 1, "", TEXTS)
    assert (found.error, found.claim, [own.text for own in found.evidence or ()]) == (None, text, evidence)


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('{"hits": [{"id": "kb-1", "content": "It is old.", "score": 0.4}]}', [("It is old.", "kb-1")]),
        ('[{"content": "It is old.", "price": 4}]', [('[{"content": "It is old.", "price": 4}]', "c1")]),
        ({"staff": 40}, [('{"staff": 40}', "c1")]),
        ([{"type": "search_result", "source": "a.md", "content": [{"type": "text", "text": "Old."}]}], [("Old.", "")]),
        ("[]", []),
        (None, []),
    ],
)
def test_hits_are_kept_apart_and_other_json_whole(content, texts):
    assert [own[:2] for own in read_chat(with_result(content)).evidence] == texts


def test_calls_with_one_id_stay_two_documents():
    assert [own.id for own in read_chat([*OPENAI, *OPENAI[1:]]).evidence] == ["c1-2", "c1"]
    hits = [with_result([{"id": id, "text": text}])[1:] for id in (1, "kb") for text in ("Old.", "New.")]
    assert [own.id for own in read_chat([own for chat in hits for own in chat]).evidence] == ["1-2", "1", "kb", "kb"]


def test_a_long_chat_keeps_its_last_turns_whole():
    turns = [{"role": role, "content": f"{n} " + "word " * 60} for n in range(50) for role in ("user", "assistant")]
    question = read_chat(turns).question
    assert len(question) <= 2000
    assert question.startswith(("User: 4", "Assistant: 4"))
    assert question.splitlines()[-1].startswith("User: 49")


@pytest.mark.parametrize(
    ("messages", "words"),
    [
        ("Hello", "must be a list"),
        ([ASKED], 'no message whose role is "assistant"'),
        ([ASKED, "In 1950."], "message 2: It has str"),
        ([ASKED, {"content": ANSWER}], "message 2: It has no role"),
        ([ASKED, {"role": "narrator", "content": ANSWER}], "'narrator' is not known"),
        ([ASKED, {"role": "assistant"}], "message 2: It has no content"),
        ([ASKED, {"role": "assistant", "content": [{"type": "text"}]}], "message 2: A part has no text"),
        (OPENAI[:3], "ends in a tool call"),
        ([ASKED, {**OPENAI[2], "content": "One moment."}, OPENAI[3]], "ends in a tool call"),
        ([ASKED, {"role": "assistant", "content": [{"type": "json"}]}], "cannot be checked"),
    ],
)
def test_a_broken_chat_is_named_and_the_next_is_read(tmp_path, messages, words):
    path = write_rows(tmp_path / "chats.jsonl", [{"messages": messages}, {"messages": OPENAI}])
    broken, sound = read_claims(path, kind=TEXTS)
    assert ("chats.jsonl, line 1: " in broken.error, words in broken.error, sound.claim) == (True, True, ANSWER)


def test_any_damage_gives_an_answer_or_an_input_error():
    def damaged(value):
        if draw.random() < 0.06:
            return draw.choice([None, 7, "", "text", [], {}, [[]], [None], {"type": []}, True, "\ud800"])
        if isinstance(value, dict):
            return {key: damaged(item) for key, item in value.items()}
        return [damaged(item) for item in value] if isinstance(value, list) else value

    draw, outcomes = random.Random(0), set()
    parts = [{"type": "document", "source": {"type": "text", "data": MILL}}, {"type": "text", "text": '["a b"]'}]
    for _ in range(3000):
        try:
            text, evidence, _ = read_chat(damaged(draw.choice([OPENAI, ANTHROPIC, RESPONSES, with_result(parts)])))
            outcomes.add(
                all(isinstance(own, str) for own in (text, *(field for one in evidence or () for field in one)))
            )
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("name", ["chats.csv", "chats.jsonl"])
def test_a_chat_in_a_cell_or_a_line_with_evidence_beside_it(tmp_path, name):
    row = {"id": "a", "messages": OPENAI, "evidence": ["A page."]}
    if name.endswith("csv"):
        with (tmp_path / name).open("w", newline="") as stream:
            csv.writer(stream).writerows([row, row.values()])
    else:
        write_rows(tmp_path / name, [row])
    (found,) = read_claims(tmp_path / name, kind=TEXTS)
    assert (found.id, found.claim, [own.text for own in found.evidence]) == ("a", ANSWER, ["A page.", MILL])


def test_deepevals_bars_part_its_contexts_but_not_a_table_or_a_title():
    contexts = ["One.", "| a | b |\n|---|---|\n| 1 | 2 |", "Home | Mills", "Two."]
    row = read_row({"actual_output": ANSWER, "retrieval_context": "|".join(contexts)}, 1, "", TEXTS)
    assert [own.text for own in row.evidence] == contexts
    assert len(read_row({"text": ANSWER, "evidence": "a|b"}, 1, "", TEXTS).evidence) == 1


@pytest.mark.parametrize(
    ("fields", "label"),
    [
        ({"supported": True}, "sound"),
        ({"Faithful": "No"}, "faulty"),
        ({"hallucinated": 0}, "sound"),
        ({"unsupported": [{"start": 0}]}, "faulty"),
        ({"unsupported": []}, "sound"),
        ({"label": "fail"}, "faulty"),
        ({"label": 1}, None),
        ({"supported": "maybe"}, None),
        ({}, None),
        ({"correct": True, "hallucinated": True}, None),
    ],
)
def test_a_label_says_which_way_round_it_is(fields, label):
    row = read_row({"text": ANSWER, **fields}, 1, "line 1", LABELLED_TEXTS)
    assert (row.label, bool(row.error)) == (label, label is None)
