"""The trained rankers' equations against calculations loop by loop."""

import math

import pytest
import torch
from loops import dot, linear, mean, mix, softmax
from tiny import save_tiny

from claimgraph.core.records import Candidate
from claimgraph.evidence.ranking.esim import Esim, ensemble
from claimgraph.evidence.ranking.pairwise import BertScorer, hinge_loss
from claimgraph.evidence.ranking.threshold import above_threshold
from claimgraph.models.backbone import Backbone
from claimgraph.models.nodes import Node
from claimgraph.models.runtime import choose_runtime


def lstm(layer, inputs):
    names = ("weight_ih_l0", "weight_hh_l0", "bias_ih_l0", "bias_hh_l0")
    rows = list(zip(*(getattr(layer, name).tolist() for name in names), strict=True))
    units = layer.hidden_size
    hidden, cell, outputs = [0.0] * units, [0.0] * units, []
    for x in inputs:
        gates = [dot(w, x) + dot(u, hidden) + b + c for w, u, b, c in rows]
        opened = [1 / (1 + math.exp(-gate)) for gate in gates]
        cell = [opened[units + n] * cell[n] + opened[n] * math.tanh(gates[2 * units + n]) for n in range(units)]
        hidden = [opened[3 * units + n] * math.tanh(cell[n]) for n in range(units)]
        outputs.append(hidden)
    return outputs


def both_ways(layer, inputs):
    return [a + b for a, b in zip(lstm(layer.ahead, inputs), lstm(layer.back, inputs[::-1])[::-1], strict=True)]


def composed(layer, side, other):
    enhanced = []
    for a in side:
        aligned = mix(softmax([dot(a, b) for b in other]), other)
        pairs = list(zip(a, aligned, strict=True))
        enhanced.append(a + aligned + [x - y for x, y in pairs] + [x * y for x, y in pairs])
    states = both_ways(layer, enhanced)
    return mean(states) + [max(column) for column in zip(*states, strict=True)]


@pytest.mark.parametrize("seed", range(3))
def test_esim_follows_its_equations_whatever_the_padding(seed):
    torch.manual_seed(seed)
    esim, lengths = Esim(4, units=3).eval(), [(2, 5), (4, 1), (1, 3)]
    claims, sentences = 3 * torch.randn(3, 4, 4), 3 * torch.randn(3, 6, 4)
    claim_mask, sentence_mask = (
        torch.arange(size) < torch.tensor(lengths)[:, side, None] for side, size in enumerate((4, 6))
    )
    expected = []
    for claim, sentence, (rows, columns) in zip(claims.tolist(), sentences.tolist(), lengths, strict=True):
        a, b = both_ways(esim.encode_claim, claim[:rows]), both_ways(esim.encode_sentence, sentence[:columns])
        pooled = composed(esim.compose_claim, a, b) + composed(esim.compose_sentence, b, a)
        expected += linear(esim.score[3], list(map(math.tanh, linear(esim.score[0], pooled))))
    assert esim(claims, claim_mask, sentences, sentence_mask).tolist() == pytest.approx(expected, abs=1e-6)


def test_the_ensemble_averages_sharpened_probabilities():
    scores = [[0.3, -1.0, 2.0], [1.5, 0.0, 0.1]]
    expected = mean([softmax([2 * score for score in member]) for member in scores])
    assert ensemble(torch.tensor(scores)).exp().tolist() == pytest.approx(expected, abs=1e-6)


def test_the_bert_ranker_is_tanh_of_the_pooled_state(tmp_path):
    backbone = Backbone.load(save_tiny(tmp_path), "kgat", choose_runtime("cpu", "float32"))
    scorer, node = BertScorer(backbone).eval(), Node("a mill", "Venn", "It opened.")
    pooled = list(map(math.tanh, linear(backbone.model.pooler.dense, backbone([node])[0].states[0].tolist())))
    assert scorer([node]).item() == pytest.approx(math.tanh(linear(scorer.head[1], pooled)[0]), abs=1e-5)


def test_the_hinge_loss_has_a_margin_of_one():
    positive, negative = torch.tensor([2.0, 1.0, 0.25, -1.0]), torch.tensor([0.0, 0.0, 0.0, 0.5])
    assert hinge_loss(positive, negative).tolist() == [0, 0, 0.75, 2.5]


@pytest.mark.parametrize("shift", [0, 900])
@pytest.mark.parametrize(("threshold", "kept"), [(0, 4), (1e-3, 3), (1e-2, 2), (0.5, 1), (0.9, 0)])
def test_the_threshold_is_on_probabilities_not_scores(threshold, kept, shift):
    ranked = [Candidate(None, 0, math.log(p) + shift, p) for p in (0.8, 0.195, 0.0045, 0.0005)]
    assert above_threshold(ranked, threshold) == ranked[:kept]
    assert above_threshold([], threshold) == []
