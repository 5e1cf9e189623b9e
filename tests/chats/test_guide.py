"""Runs the examples of docs/chatbots.md. Those of the other frameworks are run by tests/adapters."""

import os
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from manual import ROOT, examples, printed_in, save_examples, shows

pytestmark = pytest.mark.models

PAGE = "chatbots.md"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples/chats", tmp_path / "chats"))
    return save_examples(PAGE, tmp_path / "chats")


def test_the_commands_print_what_the_page_shows(cli, folder):
    codes = []
    for example in (own for own in examples(PAGE) if own.language == "console"):
        for command, *lines in map(str.splitlines, example.text.split("$ claimgraph ")[1:]):
            run = cli(*shlex.split(command))
            assert shows(run.out, lines), run
            codes.append(run.code)
    assert codes == [1, 0, 1, 0, 0, 0]
    cases = ElementTree.parse(folder / "junit.xml").findall(".//testcase")
    assert {own.get("name"): len(own) for own in cases} == {"dogs": 0, "refund": 1, "times": 0}
    assert 'the source has "24 hours"' in cases[1].find("failure").text


def test_the_python_prints_what_the_page_shows(capsys):
    (example,) = (own for own in examples(PAGE) if own.language == "python" and not own.file)
    exec(example.text, {})
    assert capsys.readouterr().out.splitlines() == printed_in(example.text)


def test_the_test_fails_with_its_reason_and_the_fixture_has_the_same_models(folder):
    own = (folder / "test_bot.py").read_text()
    assert len([line for line in own.splitlines() if line]) < 10
    (folder / "test_fixture.py").write_text(
        "from claimgraph.testing import shared_checker\n"
        "def test_fixture(claimgraph_checker):\n"
        "    assert claimgraph_checker is shared_checker() and claimgraph_checker.runtime()\n"
    )
    command = [sys.executable, "-m", "pytest", "test_bot.py", "test_fixture.py"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    run = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert "1 failed, 3 passed" in run.stdout
    assert 'The text has "2 hours" where the source has "24 hours".' in run.stdout
    assert "def assert_supported" not in run.stdout
