"""`claimgraph mcp` over real pipes."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters
from server.running import PATIENCE
from support import MILL, write_files

from claimgraph.server.brief import brief_verdict

CLAIM = "The Venn mill opened in 1902."
ARGUMENTS = ["-m", "claimgraph", "mcp", "--threads", "1"]


def with_client(talk, *options):
    async def run():
        server = StdioServerParameters(command=sys.executable, args=[*ARGUMENTS, *options], env=dict(os.environ))
        async with Client(server, read_timeout_seconds=PATIENCE) as client:
            await talk(client)

    asyncio.run(run())


@pytest.mark.models
def test_the_official_client_lists_the_tools_and_uses_each(tmp_path, checker):
    async def talk(client):
        tools = (await client.list_tools()).tools
        assert {tool.name: list(tool.input_schema["properties"]) for tool in tools} == {
            "verify": ["claims", "evidence", "detail"],
            "check": ["text", "evidence", "question", "detail"],
            "search": ["query", "evidence", "k"],
        }
        assert all(tool.description and tool.annotations.read_only_hint for tool in tools)

        result = await client.call_tool("verify", {"claims": [CLAIM, "The Venn mill closed in 1975."]})
        supported, refuted = result.structured_content["verdicts"]
        assert (supported["label"], refuted["label"]) == ("SUPPORTS", "REFUTES")
        assert (supported["evidence"][0]["document"], supported["evidence"][0]["text"]) == ("mill.txt", CLAIM)

        async def note(done, total, message):
            progress.append((done, total))

        progress, text = [], f"{CLAIM} The Orwell bridge opened in 1950."
        asked = {"text": text, "evidence": "The Orwell bridge opened in 1982."}
        report = (await client.call_tool("check", asked, progress_callback=note)).structured_content
        assert ([claim["label"] for claim in report["claims"]], report["flagged"]) == (["SUPPORTS", "REFUTES"], True)
        assert progress[0] == (1, 2)

        asked = {"text": f"{CLAIM} It closed in 1975. It employed 40 people, most of them from Ireland."}
        brief, full = [await client.call_tool("check", asked | more) for more in ({}, {"detail": True})]
        assert len(re.findall(r"\w{1,6}|\S", brief.content[0].text)) < 400  # More than any tokenizer makes of it.
        assert json.loads(brief.content[0].text)["claims"][1] == {
            "claim": "The Venn mill closed in 1975.",
            "label": "REFUTES",
            "differences": [{"text": "1975", "evidence_text": "1950"}],
            "evidence": [{"document": "mill.txt", "text": "It closed in 1950."}],
        }
        assert "Ireland" in brief.structured_content["claims"][2]["unbacked"][-1]["text"]
        expected = checker.check(asked["text"], MILL).to_dict()
        assert list(full.structured_content) == list(expected)
        assert list(full.structured_content["claims"][0]) == list(expected["claims"][0])

        found = await client.call_tool("search", {"query": "people employed", "k": 1})
        assert [row["text"] for row in found.structured_content["sentences"]] == ["It employed 40 people."]

    with_client(talk, "--source", str(write_files(tmp_path, {"mill.txt": MILL})))


def test_a_bad_call_is_told_the_cure_and_search_needs_no_model(tmp_path):
    (private := tmp_path / "private.txt").write_text("The Venn mill hid a treasure.")

    async def talk(client):
        for tool, asked, words in [
            ("verify", {"claims": [CLAIM]}, "no evidence"),
            ("verify", {"claims": [], "evidence": MILL}, "no claim"),
            ("verify", {"claims": ["a" * 2001], "evidence": MILL}, "past the limit"),
            ("search", {"query": "mill", "evidence": MILL, "k": 0}, "k"),
            ("verify", {"claims": [CLAIM], "evidence": MILL}, str(tmp_path)),
        ]:
            result = await client.call_tool(tool, asked)
            assert (result.is_error, words in result.content[0].text) == (True, True)
        assert "treasure" not in str(await client.call_tool("search", {"query": "mill", "evidence": str(private)}))
        for evidence in ('{"mill": "Venn"}', '["Venn mill"]', ['{"mill": "Venn"}']):
            found = await client.call_tool("search", {"query": "mill", "evidence": evidence})
            assert "Venn" in found.structured_content["sentences"][0]["text"]
        found = await client.call_tool("search", {"query": "mill", "evidence": [{"id": "kb-12", "text": MILL}]})
        assert found.structured_content["sentences"][0]["document"] == "kb-12"

    with_client(talk, "--verifier", str(tmp_path))


def test_every_line_on_stdout_is_json_rpc(tiny_settings, tmp_path):
    """A source gives a warning, and a library prints while the models load."""
    write_files(tmp_path, {"mill.txt": MILL, "broken.pdf": "%PDF-1.4"})
    code = """if True:
        import os
        from claimgraph import Checker
        from claimgraph.cli import main
        load = Checker.load
        Checker.load = lambda self: (print("chatter"), os.write(1, b"chatter\\n"), load(self))[-1]
        main()
    """
    options = ["--source", tmp_path, "--verifier", tiny_settings.verifier, "--ranker", tiny_settings.ranker]
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "verify", "arguments": {"claims": [CLAIM]}}},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", code, *ARGUMENTS[2:], *options], text=True, **pipes) as process:
        try:
            lines = []
            for message in messages:
                print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
                lines += [process.stdout.readline()] if "id" in message else []
            rest, errors = process.communicate(timeout=PATIENCE)
        finally:
            process.kill()
    answers = [json.loads(line) for line in [*lines, *rest.splitlines()]]
    assert [(answer["jsonrpc"], answer["id"]) for answer in answers] == [("2.0", 1), ("2.0", 2)]
    assert answers[1]["result"]["structuredContent"]["verdicts"][0]["evidence"][0]["document"] == "mill.txt"
    assert (process.returncode, "broken.pdf" in errors, "chatter" in errors) == (0, True, True)


def test_ctrl_c_ends_it_while_its_input_is_open():
    with subprocess.Popen([sys.executable, *ARGUMENTS], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        process.stdin.flush()
        assert json.loads(process.stdout.readline())["id"] == 1
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == -signal.SIGINT


def test_a_missing_source_is_told_at_the_start(cli, tmp_path):
    run = cli("mcp", "--source", tmp_path / "gone")
    assert (run.code, run.out, "full path" in run.err) == (2, "", True)


@pytest.mark.models
def test_a_brief_verdict_quotes_both_sides_of_a_conflict_and_the_telling_part_of_a_long_sentence(checker):
    long = (
        "After long talks in the county, many letters to the bank, two wet winters, a fire in the timber yard, "
        "a strike by the masons and a quarrel over the river, the Venn mill opened in 1920."
    )
    brief = brief_verdict(checker.verify(CLAIM, [CLAIM, long]).to_dict())
    assert (brief["outcome"], [own["label"] for own in brief["evidence"]]) == ("conflict", ["SUPPORTS", "REFUTES"])
    excerpt = brief["evidence"][1]["text"]
    assert (excerpt[0], "opened in 1920" in excerpt, excerpt.strip("…") in long, len(excerpt) <= 150) == (
        "…",
        *[True] * 3,
    )
