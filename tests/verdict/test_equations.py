"""GEAR's and KGAT's equations against calculations loop by loop, and what must not change a judgement."""

import math
import random

import pytest
import torch
from loops import cosine, dot, linear, mean, mix, relu, softmax

from claimgraph.models.backbone import Encoded
from claimgraph.models.nodes import CLAIM, EVIDENCE, START
from claimgraph.verdict.papers.gear import Gear
from claimgraph.verdict.papers.head import collate
from claimgraph.verdict.papers.kernels import kernel_features
from claimgraph.verdict.papers.kgat import Kgat

WIDTH = 6
GEARS = [(layers, aggregator) for layers in range(4) for aggregator in ("attention", "max", "mean")]
KGATS = [("kernel", "kernel"), ("dot", "kernel"), ("kernel", "dot"), ("dot", "dot"), ("uniform", "uniform")]


def close(expected):
    return pytest.approx(expected, abs=2e-4)


def random_node(draw, longest=4):
    sides = [START] + [CLAIM] * draw.randint(1, longest) + [EVIDENCE] * draw.randint(1, longest)
    return Encoded(torch.randn(WIDTH), torch.randn(len(sides), WIDTH), torch.tensor(sides))


def setting(head, seed, count=3):
    """The head with random weights, some nodes, and the claim alone."""
    torch.manual_seed(seed)
    for weight in head.parameters():
        torch.nn.init.normal_(weight, std=0.05 if weight.shape[-1] == 21 else 0.3)
    draw = random.Random(seed)
    return head.eval().requires_grad_(False), [random_node(draw) for _ in range(count)], random_node(draw)


def judge(head, nodes, claim):
    return head(collate([head.features(nodes, claim)]))


def score(scorer, a, b):
    return linear(scorer.score, relu(linear(scorer.hidden, a + b)))[0]


def kernels(row):
    shapes = [(1.0, 0.001)] + [(0.95 - 0.1 * k, 0.1) for k in range(20)]
    return [math.log(max(1e-10, sum(math.exp(-((m - mu) ** 2) / (2 * s**2)) for m in row))) for mu, s in shapes]


def token_logit(attention, layer, token, others):
    if attention == "kernel":
        return linear(layer, kernels([cosine(token, other) for other in others]))[0]
    return sum(dot(token, other) for other in others) / len(others) / math.sqrt(WIDTH) if attention == "dot" else 0.0


def tokens(node, *sides):
    return [state for state, side in zip(node.states.tolist(), node.sides.tolist(), strict=True) if side in sides]


def test_the_kernels_of_a_known_row():
    expected = [0, -0.125, -1.1183, -2.4319, -1.1183, -0.125, -0.125, -1.1183, -2.4319, -1.1183, -0.125, -0.125]
    expected += [-1.125, -3.125, -6.125, -10.125, -15.125, -21.125, -23.0259, -23.0259, -23.0259]
    assert kernel_features(torch.tensor([[1.0, 0.5, 0.0]]))[0].tolist() == close(expected)
    assert kernels([1.0, 0.5, 0.0]) == close(expected)


@pytest.mark.parametrize("has_relu", [True, False])
@pytest.mark.parametrize(("layers", "aggregator"), GEARS)
def test_gear_follows_its_equations(layers, aggregator, has_relu):
    head, nodes, claim = setting(Gear(WIDTH, layers=layers, aggregator=aggregator, relu=has_relu), layers)
    states = vectors = [node.vector.tolist() for node in nodes]
    for layer in head.layers:
        states = [mix(softmax([score(layer, i, j) for j in states]), states) for i in states]
    if aggregator == "attention":
        summary = mix(softmax([score(head.attention, claim.vector.tolist(), j) for j in states]), states)
    else:
        summary = mean(states) if aggregator == "mean" else [max(column) for column in zip(*states, strict=True)]
    logits = linear(head.output, summary)
    judgement = judge(head, nodes, claim)
    assert judgement.log_probabilities[0].exp().tolist() == close(softmax(relu(logits) if has_relu else logits))
    if aggregator != "max":
        assert mix(judgement.nodes[0].tolist(), vectors) == close(summary)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("on_edges", "on_nodes"), KGATS)
def test_kgat_follows_its_equations(on_edges, on_nodes, seed):
    head, nodes, claim = setting(Kgat(WIDTH, edges=on_edges, nodes=on_nodes), seed)
    judgement = judge(head, nodes, claim)
    labels, selection = [], []
    for p, receiver in enumerate(nodes):
        heard, z = [], receiver.vector.tolist()
        for q, sender in enumerate(nodes):
            sent, received = tokens(sender, CLAIM, EVIDENCE), tokens(receiver, CLAIM, EVIDENCE)
            alpha = softmax([token_logit(on_edges, head.token_score, token, received) for token in sent])
            assert judgement.tokens[0, p, q, : len(sent)].tolist() == close(alpha)
            heard.append(mix(alpha, sent))
        beta = softmax([score(head.edge_score, z, vector) for vector in heard])
        assert judgement.edges[0, p].tolist() == close(beta)
        labels.append(softmax(linear(head.output, z + mix(beta, heard))))
        rows, columns = tokens(receiver, CLAIM), tokens(receiver, EVIDENCE)
        selection.append(sum(token_logit(on_nodes, head.node_score, row, columns) for row in rows) / len(rows))
    assert judgement.nodes[0].tolist() == close(softmax(selection))
    assert judgement.log_probabilities[0].exp().tolist() == close(mix(softmax(selection), labels))


def test_with_one_node_kgat_gives_that_nodes_label():
    judgement = judge(*setting(Kgat(WIDTH, edges="kernel", nodes="kernel"), 0, count=1))
    torch.testing.assert_close(judgement.log_probabilities.exp(), judgement.node_labels[:, 0])


@pytest.fixture(params=GEARS + KGATS, ids=str)
def head(request):
    first, second = request.param
    if request.param in GEARS:
        return Gear(WIDTH, layers=first, aggregator=second, relu=False)
    return Kgat(WIDTH, edges=first, nodes=second)


@pytest.mark.parametrize("seed", range(3))
def test_the_order_of_nodes_changes_nothing(head, seed):
    head, nodes, claim = setting(head, seed, count=5)
    order = random.Random(seed).sample(range(5), 5)
    usual, shuffled = judge(head, nodes, claim), judge(head, [nodes[n] for n in order], claim)
    torch.testing.assert_close(shuffled.log_probabilities, usual.log_probabilities, atol=1e-4, rtol=0)
    if getattr(head, "aggregator", "") != "max":  # States that are nearly equal win by rounding.
        torch.testing.assert_close(shuffled.nodes, usual.nodes[:, order], atol=1e-4, rtol=0)


@pytest.mark.parametrize("seed", range(3))
def test_padding_changes_nothing_and_gets_no_attention(head, seed):
    head, nodes, claim = setting(head, seed, count=2)
    larger = [random_node(random.Random(n), longest=12) for n in range(5)]
    features = collate([head.features(nodes, claim), head.features(larger, claim)])
    features["vectors"][0, 2:] = 50.0
    if "states" in features:
        features["states"][~features["text"]] = 50.0
    alone, padded = judge(head, nodes, claim), head(features)
    torch.testing.assert_close(padded.log_probabilities[:1], alone.log_probabilities, atol=1e-4, rtol=0)
    for attention in (padded.nodes, padded.edges, padded.tokens):
        if attention is not None:
            torch.testing.assert_close(attention.sum(-1), torch.ones(attention.shape[:-1]))
    assert not padded.nodes[0, 2:].any()
    assert padded.edges is None or not padded.edges[0, :, 2:].any()
    assert padded.tokens is None or not (padded.tokens[0, :, :2] * ~features["text"][0, :2]).any()


def test_gradients_stay_finite_with_padding(head):
    head, nodes, claim = setting(head, 0)
    states = nodes[0].states.requires_grad_()
    judgement = head.requires_grad_()(collate([head.features(nodes, claim), head.features(nodes[:1], claim)]))
    judgement.log_probabilities[:, 0].sum().backward()
    gradients = [weight.grad for weight in (*head.parameters(), states) if weight.grad is not None]
    assert all(gradient.isfinite().all() for gradient in gradients)
    assert any(gradient.any() for gradient in gradients)
