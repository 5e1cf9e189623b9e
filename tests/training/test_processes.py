"""Training that is killed, and training in two processes."""

import json
import os
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file
from support import lamp_rows, write_rows

from claimgraph.training.loop import rate_factor
from claimgraph.training.recipe import Schedule


def start(arguments, **environment):
    command = [sys.executable, "-m", "claimgraph", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=os.environ | environment)


def weights(folder):
    return load_file(folder / "head.safetensors") | load_file(folder / "encoder/model.safetensors")


def curve(folder):
    return [json.loads(line) for line in (folder / "curve.jsonl").read_text().splitlines()]


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(train, command, lamps, tmp_path):
    options = ["--epochs", 12, "--batch-size", 4, "--learning-rate", 1e-3]
    with start(command("verifier", lamps, *options, "--save-every", 0)) as process:
        while b"epoch 2.00" not in (line := process.stderr.readline()):
            assert line
        time.sleep(0.05)
        process.kill()
    assert not (tmp_path / "model").exists()

    other = train("verifier", lamps, *options, "--seed", 5)
    assert (other.code, "differs in: seed" in other.err) == (2, True)
    resumed = train("verifier", lamps, *options)
    assert "resumed after update" in resumed.err
    assert "epoch 1.00" not in resumed.err
    train("verifier", lamps, *options, "--output", tmp_path / "unbroken")
    torch.testing.assert_close(weights(tmp_path / "model"), weights(tmp_path / "unbroken"), atol=0, rtol=0)
    assert curve(tmp_path / "model") == curve(tmp_path / "unbroken")


@pytest.mark.skipif(sys.platform != "linux", reason="names the loopback interface")
def test_two_processes_learn_what_one_does(train, command, tmp_path):
    """The last batch has one claim, so one process has none, and the validation claims do not divide evenly."""
    claims, held = (write_rows(tmp_path / f"{count}.jsonl", lamp_rows(count, count)) for count in (21, 7))
    options = ["--model", "gear", "--frozen", "--validation", held, "--epochs", 3]
    options += ["--batch-size", 5, "--micro-batch", 2]
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": port, "WORLD_SIZE": "2", "GLOO_SOCKET_IFNAME": "lo"}
    arguments = command("verifier", claims, *options, "--threads", 1)
    processes = [start(arguments, RANK=rank, LOCAL_RANK=rank, OMP_NUM_THREADS="1", **group) for rank in "01"]
    try:
        outputs = [process.communicate(timeout=240) for process in processes]
    finally:
        for process in processes:
            process.kill()
    assert [process.returncode for process in processes] == [0, 0], outputs
    assert (json.loads(outputs[0][0].splitlines()[-1])["validation_claims"], b"{" in outputs[1][0]) == (7, False)

    train("verifier", claims, *options, "--output", tmp_path / "single")
    assert len(curve(tmp_path / "model")) == 3
    assert curve(tmp_path / "model") == [pytest.approx(point, abs=1e-4) for point in curve(tmp_path / "single")]


def test_the_rate_rises_for_a_tenth_and_then_falls():
    factors = [rate_factor(Schedule(epochs=1, batch_size=1, learning_rate=1), step, 20) for step in range(20)]
    assert factors == pytest.approx([0.5, 1, *(n / 18 for n in range(18, 0, -1))])
