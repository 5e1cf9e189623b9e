"""`--engine ray`, on a real Ray in processes of its own."""

import ipaddress
import json
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import mill_pages_and_claims, write_rows

VERIFY = ["verify", "--claims", "rows.jsonl", "--source", "pages.jsonl", "--evidence", "Mill 3 is red."]
CLUSTER = """
import sys
from claimgraph.batch.cluster import open_ray

with open_ray(None, 1, 1):
    import ray
    print(ray.get_runtime_context().gcs_address, flush=True)
    sys.stdin.read()
"""


@pytest.fixture
def start(tmp_path):
    children = []

    def popen(*arguments):
        own = {"HOME": str(tmp_path), "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "disabled"}
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        children.append(psutil.Popen([sys.executable, *arguments], env=os.environ | own, text=True, **pipes))
        return children[-1]

    yield popen
    for child in children:
        if child.poll() is None:
            child.terminate()
            child.communicate()


def survey(run):
    """The workers among a run's processes, all their command lines, and the addresses that they use."""
    workers, commands, addresses = [], [], set()
    for process in [run, *run.children(recursive=True)]:
        with suppress(psutil.Error):
            commands.append(" ".join(process.cmdline()))
            workers += [process] if commands[-1].startswith("ray::MapWorker") else []
            addresses |= {end.ip for link in process.net_connections() for end in (link.laddr, link.raddr) if end}
    return workers, commands, {ipaddress.ip_address(address.removeprefix("::ffff:")) for address in addresses}


def test_two_workers_on_loopback_give_one_process_s_rows_though_one_is_killed(cli, models, start):
    write_rows(Path("rows.jsonl"), mill_pages_and_claims(300)[1])
    alone = cli(*VERIFY, *models, "--output", "one.jsonl", "--json")
    options = ["--output", "two.jsonl", "--json", "--engine", "ray", "--workers", "2"]
    run = start("-m", "claimgraph", *VERIFY, *models, *options)
    printed = ThreadPoolExecutor(1).submit(run.communicate, timeout=300)
    partial = Path("two.jsonl.partial")
    while not (partial.exists() and partial.stat().st_size):
        assert not printed.done(), printed.result()
        time.sleep(0.02)
    workers, commands, addresses = survey(run)
    workers[0].kill()
    assert len(workers) == 2
    assert partial.read_text().count("\n") < 900
    assert addresses and all(address.is_loopback for address in addresses)
    assert not any("dashboard.py" in command for command in commands)
    out, messages = printed.result()
    assert run.returncode == 0, messages
    assert Path("two.jsonl").read_text().splitlines() == Path("one.jsonl").read_text().splitlines()
    assert out.splitlines() == alone.out.splitlines()


def test_a_report_has_the_workers_precision(models, start):
    Path("given.jsonl").write_text(json.dumps({"claim": "It opened.", "evidence": "It opened.", "label": "SUPPORTS"}))
    command = ["evaluate", "given", "given.jsonl", *models, "--output", "scored.jsonl", "--json", "--engine", "ray"]
    report, messages = start("-m", "claimgraph", *command, "--precision", "auto").communicate(timeout=300)
    assert report, messages
    assert json.loads(report)["settings"]["precision"] in ("bfloat16", "float32")


def test_a_cluster_is_joined_and_a_worker_s_error_is_one_clear_line(models, start):
    cluster = start("-c", CLUSTER)
    address = cluster.stdout.readline().strip()
    wrong = [*models, "--labels", "yes,no"]
    run = start(
        "-m", "claimgraph", "check", "--texts", "rows.jsonl", "--evidence", "A.", *wrong, "--ray-address", address
    )
    _, messages = run.communicate(timeout=300)
    assert (run.returncode, "Traceback" in messages) == (2, False), messages
    assert "label" in messages.splitlines()[-1]
    cluster.communicate()


@pytest.mark.parametrize("options", ["--workers 2", "--engine local --ray-address a:1", "--engine ray --device cuda"])
def test_options_that_do_not_fit_are_refused(cli, options):
    run = cli(*VERIFY, *options.split())
    assert (run.code, "Ray" in run.err) == (2, True)
