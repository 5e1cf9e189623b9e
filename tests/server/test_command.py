"""`claimgraph serve` as a process."""

import http.client
import json
import re
import signal
import socket
import subprocess
import sys

import httpx2
import pytest
from server.running import PATIENCE, connect, send_by_hand, wait_for
from support import MILL

COMMAND = [sys.executable, "-m", "claimgraph", "serve", "--port", "0", "--threads", "1"]


def is_closed(client):
    try:
        client.get("/api/health")
    except httpx2.TransportError as error:
        return isinstance(error, httpx2.ConnectError)
    return False


def test_sigterm_closes_the_door_and_finishes_the_request_in_hand(tiny_settings):
    models = ["--verifier", tiny_settings.verifier, "--ranker", tiny_settings.ranker]
    body = json.dumps({"claims": ["The Venn mill opened in 1902."], "evidence": ["The Venn mill opened."]}).encode()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*COMMAND, *models, "--evidence", MILL], **pipes) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
            assert process.stderr.readline().startswith("Ready")
            with connect(url) as client, send_by_hand(url, "/api/verify", content_length=len(body)) as connection:
                wait_for(lambda: client.get("/api/info").json()["requests"] == 1)
                process.send_signal(signal.SIGTERM)
                wait_for(lambda: is_closed(client))
                connection.sendall(body)
                (answer := http.client.HTTPResponse(connection)).begin()
                (verdict,) = json.load(answer)
            assert {item["document"] for item in verdict["evidence"]} == {"evidence-1", "evidence-2"}
            assert (*process.communicate(timeout=PATIENCE), process.returncode) == ("", "", 0)
        finally:
            process.kill()


def test_models_that_cannot_load_end_the_server_with_their_error(tmp_path):
    run = subprocess.run([*COMMAND, "--verifier", tmp_path], capture_output=True, text=True, timeout=PATIENCE)
    assert run.returncode in (2, 3)
    assert run.stderr.splitlines()[-1].startswith("Error:")
    assert str(tmp_path) in run.stderr
    assert "Traceback" not in run.stderr


def test_a_port_in_use_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = cli("serve", "--port", taken.getsockname()[1])
    assert (run.code, "another --port" in run.err) == (3, True)


@pytest.mark.parametrize(("command", "extra"), [("serve", "web"), ("mcp", "mcp")])
def test_without_its_extra_a_command_names_the_cure(command, extra):
    absent = ["fastapi", "starlette", "uvicorn", "python_multipart", "mcp"]
    code = f"import sys; sys.modules.update(dict.fromkeys({absent})); from claimgraph.cli import main; main()"
    run = subprocess.run([sys.executable, "-c", code, command], capture_output=True, text=True, timeout=PATIENCE)
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (3, "", 1)
    assert f'pip install "claimgraph[{extra}]"' in run.stderr
