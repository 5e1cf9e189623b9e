import os
import subprocess
import sys

import pytest
import torch
from support import MILL

from claimgraph import UnavailableError
from claimgraph.models import quantised
from claimgraph.models.encoder import Encoder
from claimgraph.models.hub import DEFAULT_NLI, PINNED_REVISIONS
from claimgraph.models.quantised import CALIBRATIONS, QuantisedLinear, channels, weight_limit
from claimgraph.models.runtime import choose_runtime

needs_int8 = pytest.mark.skipif(weight_limit() is None, reason="needs an x86 CPU with AVX2")


def outlying():
    """Inputs with means far from zero, two huge channels and one huge token."""
    torch.manual_seed(0)
    x = torch.randn(200, 128) + 5 * torch.randn(128)
    x[:, :2] *= 60
    x[0] *= 20
    return x, torch.randn(64, 128), torch.randn(64)


def calibrated(x, weight):
    mean = x.mean(0)
    return channels(weight, mean, x.std(0), (x - mean).abs().amax(0))


@needs_int8
@pytest.mark.parametrize("limit", [254, 127])
def test_a_calibration_keeps_outlying_channels_from_spoiling_the_rest(limit):
    x, weight, bias = outlying()
    limit, exact = min(weight_limit(), limit), x @ weight.T + bias
    plain = QuantisedLinear(weight, bias, torch.stack([torch.zeros(128), torch.ones(128)]), limit)
    ours = QuantisedLinear(weight, bias, calibrated(x[1:], weight), limit)
    error, plain_error = ((layer(x) - exact)[1:].abs().mean() for layer in (ours, plain))
    assert error < plain_error / 5
    assert error < 0.01 * exact[1:].std(0).mean()


@needs_int8
def test_a_token_depends_on_no_other_and_one_at_the_centre_is_no_fault():
    x, weight, bias = outlying()
    known = calibrated(x, weight)
    layer = QuantisedLinear(weight, bias, known, weight_limit())
    assert torch.equal(layer(x), torch.cat([layer(row[None]) for row in x]))
    torch.testing.assert_close(layer(known[:1]), known[:1] @ weight.T + bias)


@needs_int8
def test_without_vnni_a_pair_of_weights_shares_eight_bits():
    program = "from claimgraph.models.quantised import weight_limit; print(weight_limit())"
    held = os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"}
    assert subprocess.check_output([sys.executable, "-c", program], env=held, text=True).strip() == "127"


def test_where_int8_does_not_work_it_is_left_out_or_refused(monkeypatch):
    monkeypatch.setattr(quantised, "_is_exact", lambda limit: False)
    assert choose_runtime("cpu").describe()["precision"] != "int8"
    with pytest.raises(UnavailableError, match="Choose the precision auto"):
        choose_runtime("cpu", "int8")


def test_each_built_in_model_has_a_calibration():
    assert {path.stem for path in CALIBRATIONS.iterdir()} == set(PINNED_REVISIONS.values())


@needs_int8
@pytest.mark.models
def test_the_default_model_runs_in_int8_and_keeps_its_labels():
    pairs = [(f"The mill {verb} in {year}.", MILL) for verb in ("opened", "closed", "burned") for year in (1902, 1950)]
    int8, float32 = (Encoder.load(DEFAULT_NLI, choose_runtime("cpu", name)) for name in ("int8", "float32"))
    assert int8.runtime.int8
    ours, exact = (torch.tensor(encoder.logits(pairs, claim_first=False))[:, 0] for encoder in (int8, float32))
    assert len(set(exact.argmax(1).tolist())) == 3
    assert torch.equal(ours.argmax(1), exact.argmax(1))
    assert (ours - exact).abs().mean() < 0.15
