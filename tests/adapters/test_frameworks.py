"""Each adapter in its framework's own runner, on the examples of docs/chatbots.md."""

import json
import os
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from manual import printed_in, save_examples
from server.running import running

from claimgraph import Checker
from claimgraph.readers.claim_rows import TEXTS
from claimgraph.readers.claims import read_claims

FRAMEWORKS = Path(os.environ.get("CLAIMGRAPH_TEST_FRAMEWORKS", "")).absolute()
QUIET = {
    "RAGAS_DO_NOT_TRACK": "true",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "PROMPTFOO_DISABLE_TELEMETRY": "1",
    "PROMPTFOO_DISABLE_UPDATE": "1",
    "HF_HUB_OFFLINE": "1",
}

pytestmark = [
    pytest.mark.models,
    pytest.mark.skipif("CLAIMGRAPH_TEST_FRAMEWORKS" not in os.environ, reason="Run `make test-frameworks`."),
]


@pytest.fixture
def run(tmp_path, checker):
    """Runs a command with no key, behind a proxy that lets nothing out. `run.asked` has what it was asked for."""

    class Refuser(socketserver.StreamRequestHandler):
        def handle(self):
            command.asked.append(self.rfile.readline().decode())
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")

    def command(program, *arguments):
        address = f"http://127.0.0.1:{proxy.server_address[1]}"
        proxies = {"http_proxy": address, "https_proxy": address, "no_proxy": "127.0.0.1"}
        environment = {
            name: value for name, value in os.environ.items() if not name.endswith("_KEY") and "PYTEST" not in name
        }
        environment |= QUIET | proxies | {name.upper(): value for name, value in proxies.items()}
        environment |= {"PROMPTFOO_PYTHON": sys.executable, "PROMPTFOO_CONFIG_DIR": str(tmp_path / "promptfoo")}
        environment |= {"DEEPEVAL_HOME": str(tmp_path / "deepeval"), "COLUMNS": "2000"}
        return subprocess.run(
            [FRAMEWORKS / program, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    checker.load().load_second()
    save_examples("chatbots.md", tmp_path)
    command.asked = []
    with socketserver.TCPServer(("127.0.0.1", 0), Refuser) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        yield command
        proxy.shutdown()


def test_ragas(run, tmp_path):
    example = (tmp_path / "with_ragas.py").read_text()
    more = """
import asyncio
from ragas import MultiTurnSample
from ragas.messages import AIMessage, HumanMessage, ToolCall, ToolMessage
call = AIMessage(content="", tool_calls=[ToolCall(name="search", args={})])
chat = [HumanMessage(content="How long is the crossing?"), call, ToolMessage(content=row["retrieved_contexts"][0])]
sample = MultiTurnSample(user_input=[*chat, AIMessage(content="35 minutes. It is free.")])
print(evaluate(EvaluationDataset([sample]), metrics=[Supported()], raise_exceptions=True))
print(asyncio.run(Supported().ascore(**row)).reason)
"""
    done = run("bin/python", "-c", example + more)
    assert done.stdout.splitlines()[:2] == [*printed_in(example), "{'supported': 0.5000}"], done.stderr
    assert ("REFUTED" in done.stdout, run.asked) == (True, [])


def test_deepeval(run, tmp_path):
    example = (path := tmp_path / "test_with_deepeval.py").read_text()
    path.write_text(example + example.replace("Two hours", "35 minutes").replace("test_crossing", "test_sound"))
    done = run("bin/deepeval", "test", "run", path.name)
    assert (done.returncode, "REFUTED" in done.stdout) == (1, True), done
    saved = json.loads((tmp_path / ".deepeval/.latest_test_run.json").read_text())["testRunData"]
    assert [own["success"] for own in saved["testCases"]] == [False, True]
    assert run.asked == []


def test_promptfoo_alone_and_through_the_server(run, tmp_path):
    with running(Checker()) as served, (tmp_path / "promptfooconfig.yaml").open("a") as config:
        assertion = {"type": "python", "value": "file://supported.py", "config": {"server": served.url}}
        sound = {"vars": {"context": "The crossing takes two hours."}, "assert": [assertion]}
        print("  -", json.dumps({**sound, "options": {"disableDefaultAsserts": True}}), file=config, flush=True)
        done = run("node_modules/.bin/promptfoo", "eval", "--no-cache", "--no-write", "--output", "out.json")
        assert served.turnstile.claims == ["The crossing takes two hours."], done
    results = sorted(
        json.loads((tmp_path / "out.json").read_text())["results"]["results"], key=lambda own: own["testIdx"]
    )
    assert (done.returncode, [own["success"] for own in results]) == (100, [False, True])
    assert "REFUTED" in results[0]["gradingResult"]["reason"]
    assert all("promptfoo" in line for line in run.asked)  # It tries to report that its telemetry is off.


def test_every_export_reads_alike(run, tmp_path):
    done = run("bin/python", Path(__file__).with_name("exports.py"))
    paths = [*tmp_path.glob("ragas*.*"), *tmp_path.glob("deepeval*.*"), *tmp_path.glob(".deepeval/.latest*.json")]
    assert (len(paths), run.asked) == (12, []), done.stderr
    for path in paths:
        (row,) = read_claims(path, kind=TEXTS)
        assert (row.claim, row.question.removeprefix("User: ")) == ("In 1902.", "When?"), path
        assert [own.text for own in row.evidence] == ["It's old.", "| a | b |\n|---|---|\n| 1 | 2 |"], path
