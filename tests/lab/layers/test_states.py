"""Hidden states, the untrained control, and the cache."""

import shutil
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from tiny import ARCHITECTURES, save_tiny

from claimgraph import UnavailableError
from claimgraph.studies.cache import cached, fingerprint, studies_info
from claimgraph.studies.layers.states import States, Token, open_states
from claimgraph.studies.model import Model
from claimgraph.studies.progress import silently


def vectors_of(model, *texts):
    with open_states(model) as states:
        names = states.compute([Token(model.tokenise.sentence(text.split()), 1) for text in texts], silently)
        return np.stack([states.read(names, layer) for layer in range(states.layers)], 1)


@pytest.fixture
def read(monkeypatch):
    """The length of each input that the encoder is given."""
    lengths, run = [], States._run
    monkeypatch.setattr(
        States, "_run", lambda self, batch: lengths.extend(len(one.ids) for one in batch) or run(self, batch)
    )
    return lengths


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_states_are_the_encoders_own_whatever_shares_their_batch(tmp_path, architecture):
    model, texts = Model.load(save_tiny(tmp_path, architecture)), ["a longer text", "b", "so so"]
    for text, found in zip(texts, vectors_of(model, *texts), strict=True):
        ids = torch.tensor([model.backbone.tokenizer.encode(text).ids])
        alone = model.backbone.model(ids, output_hidden_states=True).hidden_states
        np.testing.assert_allclose(found, torch.cat(alone)[:, 1], atol=1e-4)


def test_a_sentence_is_read_once_for_each_set_of_weights(wordy, read):
    first = vectors_of(wordy, "the", "old old", "the")
    np.testing.assert_array_equal(vectors_of(wordy, "it is old", "the")[1], first[0])
    assert read == [3, 4, 5]
    assert not np.allclose(vectors_of(wordy.untrained(0), "the"), first[0])
    vectors_of(wordy.untrained(0), "the")
    vectors_of(wordy.untrained(1), "the")
    assert read == [3, 4, 5, 3, 3]


def test_the_control_keeps_only_the_layer_norms_and_leaves_the_model_alone(tiny):
    before = tiny.fingerprint()
    trained, control = (model.backbone.model.state_dict() for model in (tiny, tiny.untrained(0)))
    for name, weight in control.items():
        assert torch.equal(weight, trained[name]) == ("LayerNorm" in name)
        if weight.ndim == 2:
            assert 0.8 < weight.abs().max() / (6 / sum(weight.shape)) ** 0.5 <= 1
        elif "LayerNorm" not in name:
            assert (weight == 0.01).all()
    assert tiny.fingerprint() == before


def test_a_damaged_cache_is_filled_again_and_can_be_cleared(wordy, private_cache, cli):
    def fill():
        return vectors_of(wordy, "the").tolist(), cached("test", "key", lambda: {"a": np.arange(3)})["a"].tolist()

    expected = fill()
    for path in (private_cache / "lab").iterdir():
        path.write_bytes(b"damaged" * 999)
    assert fill() == expected
    assert cli("cache", "info", "--json").rows[0]["lab"]["bytes"] > 0
    assert "part(s) of studies" in cli("cache", "clear").out
    assert (studies_info()["entries"], list((private_cache / "lab").iterdir())) == (0, [])


def test_a_study_runs_without_a_cache_and_says_so_once(run, snli_file, private_cache):
    (private_cache / "lab").write_text("not a folder")
    result = run("composition", snli_file, "--quick")
    assert (result.code, result.err.count("Warning: The cache")) == (0, 1)


def test_states_that_would_fill_the_disk_are_refused_before_any_is_computed(wordy, read, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=3 * 16 * 4))
    with pytest.raises(UnavailableError, match="Lower --limit"):
        vectors_of(wordy, "the", "old")
    assert read == []
    vectors_of(wordy, "the")


def test_a_fingerprint_sees_all_of_a_long_array_and_where_parts_end():
    changed = np.zeros(9999)
    changed[5000] = 1
    parts = [(np.zeros(9999),), (changed,), (changed.reshape(3, -1),), (1, 23), (12, 3), ("1", 23)]
    assert len({fingerprint(*own) for own in parts}) == len(parts)
