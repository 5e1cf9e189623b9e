import subprocess
import sys

import pytest
from wikipedia.stand_in import Answer

from claimgraph import Checker
from claimgraph.wikipedia import access

CLAIM = "The Venn mill closed in 1950."


@pytest.mark.parametrize(
    "command",
    ["search", pytest.param("verify", marks=pytest.mark.models), pytest.param("check", marks=pytest.mark.models)],
)
def test_a_rate_limit_gives_bounded_retries_and_a_plain_message(cli, site, tmp_path, command):
    site.script = [Answer(b"<html><h1>Too many requests</h1></html>", 429, {"Retry-After": 1})] * 100
    (draft := tmp_path / "draft.txt").write_text(CLAIM)
    run = cli(command, draft if command == "check" else CLAIM, "--wikipedia-url", site.url, "--json")
    assert (run.code, run.out, len(site.requests)) == (3, "", 4)
    assert "rate limit" in run.err and "--contact" in run.err
    assert "html" not in run.err and "not enough info" not in run.err.lower()


@pytest.mark.models
def test_verify_cites_the_revision_and_the_heading(cli, site):
    claims = [CLAIM, "The Venn mill opened in 1920.", "The Humber bridge opened in 1981."]
    run = cli("verify", *claims, "--wikipedia-url", site.url, "--contact", "me@example.org", "--json")
    assert (run.code, [row["label"] for row in run.rows]) == (0, ["SUPPORTS", "REFUTES", "NOT ENOUGH INFO"])
    best = run.rows[0]["evidence"][0]
    assert (best["location"], best["source"]) == ("Closure", f"{site.url}/w/index.php?title=Venn_mill&oldid=4711")
    assert all("(me@example.org)" in agent for agent in site.agents)


@pytest.mark.models
def test_check_joins_the_site_to_other_evidence_which_is_never_sent(cli, site, tmp_path):
    (draft := tmp_path / "draft.txt").write_text(f"{CLAIM} The Humber bridge opened in 1981.")
    evidence = "The Humber bridge opened in 1981, near Hessle."
    run = cli("check", draft, "--wikipedia-url", site.url, "--evidence", evidence, "--json")
    mill, bridge = run.rows[0]["claims"]
    assert (run.code, mill["label"], bridge["label"]) == (0, "SUPPORTS", "SUPPORTS")
    assert mill["evidence"][0]["source"].endswith("oldid=4711") and bridge["evidence"][0]["text"] == evidence
    assert "Hessle" not in str(site.requests)


def test_the_flag_alone_and_python_ask_the_default_site(cli, site):
    assert site.url == access.DEFAULT_URL
    assert cli("search", CLAIM, "--wikipedia", "--json").rows[0]["location"] == "Closure"
    assert Checker.from_wikipedia().search(CLAIM)[0].location == "Closure"


def test_a_missing_contact_is_mentioned_once(cli, monkeypatch, recwarn):
    monkeypatch.setattr(access, "_wants_contact", lambda url: True)
    run = cli("search", CLAIM, "--wikipedia")
    assert run.code == 0
    assert (run.err + "".join(str(warning.message) for warning in recwarn)).count("CLAIMGRAPH_CONTACT") == 1


def test_the_import_is_light_and_a_search_needs_no_torch(site):
    code = f"""if True:
        import sys
        from claimgraph.wikipedia.site import Wikipedia
        assert "httpx2" not in sys.modules
        assert Wikipedia(url={site.url!r}).documents({CLAIM!r}) and "torch" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", code], check=True)
