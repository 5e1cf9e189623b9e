import os
import platform
import random
import shutil
import string
import subprocess
import sys

import pytest
import torch
from safetensors.torch import save_file
from tiny import save_tiny

from claimgraph import InputError
from claimgraph.models import architectures
from claimgraph.models.encoder import Encoder
from claimgraph.models.kernel import binding
from claimgraph.models.quantised import weight_limit
from claimgraph.models.runtime import Runtime

pytestmark = pytest.mark.skipif(weight_limit() is None, reason="needs an x86 CPU with AVX2")

FLOAT32 = Runtime(torch.device("cpu"), torch.float32)
INT8 = Runtime(torch.device("cpu"), torch.float32, int8=True)
BUILDS = [(name, limit) for limit, names in binding.BUILDS.items() for name in names]
# Every length up to the tiny models' limit, so every way that a tile can be left part empty.
PAIRS = [("a", "".join(random.Random(n).choices(string.ascii_lowercase, k=n))) for n in range(125)]


@pytest.fixture
def calibrated(tmp_path, monkeypatch):
    monkeypatch.setattr(architectures, "CALIBRATIONS", tmp_path)

    def save(architecture="bert", width=64, heads=2, inner=128):
        sizes = {"hidden_size": width, "num_attention_heads": heads, "intermediate_size": inner}
        folder = save_tiny(tmp_path / "model", architecture, **sizes, pooler_hidden_size=width)
        torch.manual_seed(0)
        inputs = dict.fromkeys(("project", "cls_query", "attention_output", "expand"), width) | {"contract": inner}
        channels = {
            f"{layer}.{role}": torch.stack([0.2 * torch.randn(count), 0.8 + 0.4 * torch.rand(count)])
            for layer in range(2)
            for role, count in inputs.items()
        }
        save_file(channels, tmp_path / "model.safetensors")
        return folder

    return save


@pytest.fixture(params=BUILDS, ids=lambda build: build[0])
def build(request, monkeypatch):
    name, limit = request.param
    if binding.load_build(name) is None or limit > weight_limit():
        pytest.skip(f"{name} does not run here")
    monkeypatch.setitem(binding.BUILDS, limit, (name,))
    monkeypatch.setattr(architectures, "weight_limit", lambda: limit)


def states(encoder, pairs=PAIRS):
    return torch.stack([windows[0].state for windows in encoder.read(pairs, claim_first=True)])


@pytest.mark.skipif(platform.system() != "Linux" or not shutil.which("cc"), reason="needs Linux and a C compiler")
def test_installing_compiled_the_kernel(calibrated, cli):
    assert f"the build for {Encoder.load(calibrated(), INT8).kernel}." in cli("models", "kernel").out


@pytest.mark.skipif(not binding.load_build("avx512"), reason="needs AVX-512")
@pytest.mark.parametrize(("held", "name"), [("AVX512_CORE", "avx512"), ("AVX2", "avx2")])
def test_the_kernel_is_held_back_with_onednn(held, name):
    command, variables = [sys.executable, "-m", "claimgraph", "models", "kernel"], {"ONEDNN_MAX_CPU_ISA": held}
    assert f"the build for {name}." in subprocess.check_output(command, env=os.environ | variables, text=True)


def test_a_missing_kernel_is_named_with_its_cure(cli, monkeypatch):
    monkeypatch.setattr(binding, "load_build", lambda name: None)
    assert "install GCC" in cli("models", "kernel").out


@pytest.mark.parametrize("architecture", ["bert", "deberta-v2"])
@pytest.mark.parametrize(("width", "heads", "inner"), [(64, 4, 64), (64, 2, 256), (192, 2, 128)])
def test_the_kernel_does_the_arithmetic_of_torch(build, calibrated, monkeypatch, architecture, width, heads, inner):
    model = calibrated(architecture, width, heads, inner)
    kernel, exact = Encoder.load(model, INT8), states(Encoder.load(model, FLOAT32, fast=False))
    monkeypatch.setattr(binding, "load_build", lambda name: None)
    plain = Encoder.load(model, INT8)
    assert kernel.kernel and not plain.kernel and plain.runtime.int8
    ours, theirs = states(kernel), states(plain)
    assert (ours - exact).abs().mean() < 1.1 * (theirs - exact).abs().mean() < exact.std(0).mean() / 4
    assert torch.cdist(ours, theirs).argmin(1).tolist() == list(range(len(PAIRS)))
    # The two part ways only where an input lies so near the middle of two steps that they round it differently.
    alike = ((ours - theirs).abs().amax(1) < 1e-4).nonzero()[:, 0]
    assert len(alike) > 0.8 * len(PAIRS) and len(set((alike % 16).tolist())) == 16


@pytest.mark.parametrize("architecture", ["bert", "deberta-v2"])
def test_a_sequence_depends_on_no_other(build, calibrated, architecture):
    encoder = Encoder.load(calibrated(architecture), INT8)
    assert torch.equal(states(encoder), torch.cat([states(encoder, [pair]) for pair in PAIRS]))


@pytest.mark.skipif(not binding.load_build("amx") or weight_limit() != 254, reason="needs AMX")
def test_amx_gives_the_bits_of_vnni(calibrated, monkeypatch):
    model = calibrated("deberta-v2", 192, 2, 256)
    amx = Encoder.load(model, INT8)
    monkeypatch.setitem(binding.BUILDS, 254, ("avx512vnni",))
    assert amx.kernel == "amx"
    assert torch.equal(states(amx), states(Encoder.load(model, INT8)))


@pytest.mark.parametrize("sizes", [{"width": 32}, {"heads": 8}, {"inner": 96}])
def test_sizes_that_do_not_fill_a_tile_are_left_to_torch(calibrated, sizes):
    encoder = Encoder.load(calibrated(**sizes), INT8)
    assert encoder.runtime.int8 and not encoder.kernel


def test_weights_that_do_not_fit_their_calibration_are_refused(calibrated, tmp_path):
    model = calibrated()
    save_tiny(tmp_path / "model", hidden_size=128, num_attention_heads=2, intermediate_size=128)
    with pytest.raises(InputError, match="damaged"):
        Encoder.load(model, INT8)
