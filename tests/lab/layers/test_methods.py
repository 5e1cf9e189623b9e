"""Each method against a plain calculation, or on data whose answer is known."""

import itertools
import random

import numpy as np
import pytest
import torch
import transformers
from scipy.stats import binomtest
from torch import nn

from claimgraph.studies.layers import classifier
from claimgraph.studies.layers.agreement.preferences import _word_scores, preferences
from claimgraph.studies.layers.agreement.sentences import Sentence, read_sentences
from claimgraph.studies.layers.agreement.study import masked_verb, scores, word_index
from claimgraph.studies.layers.classifier import Probe
from claimgraph.studies.layers.composition import network
from claimgraph.studies.layers.composition.network import PADDING, Fit, Network
from claimgraph.studies.layers.composition.parses import Parse
from claimgraph.studies.layers.composition.roles import SCHEMES, numbered, random_paths
from claimgraph.studies.layers.composition.study import piece_paths
from claimgraph.studies.layers.dependencies import heaviest_tree
from claimgraph.studies.layers.spans.chunks import Span
from claimgraph.studies.layers.spans.study import held_out_nmi, span_ends, span_vectors
from claimgraph.studies.layers.splits import TEST, TRAIN, margin, random_splits, sizes, too_few
from claimgraph.studies.layers.states import open_states
from claimgraph.studies.losses import with_top
from claimgraph.studies.progress import silently


def test_the_probes_side_by_side_train_as_torchs_own_layers_do_alone():
    inputs, answers = torch.randn(64, 8, generator=torch.Generator().manual_seed(0)), torch.arange(64) % 3
    networks = classifier._Networks(8, 3, torch.Generator().manual_seed(0))
    start = [weight[0].detach().squeeze(1).clone() for weight in networks._weights]
    for _ in range(20):
        networks.step(inputs, answers)
    for number, penalty in enumerate([1e-5, 1e-4, 1e-3, 1e-2]):
        plain = nn.Sequential(nn.Linear(8, 50), nn.Sigmoid(), nn.Linear(50, 3))
        plain.load_state_dict(dict(zip(plain.state_dict(), start, strict=True)))
        optimiser = torch.optim.Adam(plain.parameters(), weight_decay=penalty)
        for _ in range(20):
            optimiser.zero_grad()
            nn.functional.cross_entropy(plain(inputs), answers).backward()
            optimiser.step()
        torch.testing.assert_close(networks._logits(inputs)[number].T, plain(inputs), atol=1e-5, rtol=0)


def test_the_probe_trains_past_its_first_check_and_never_sees_a_test_label(monkeypatch):
    vectors = np.random.default_rng(0).normal(size=(400, 8)).astype(np.float32)
    labels, splits = vectors[:, :4].argmax(1), random_splits(400, (0.6, 0.2), 0)
    vectors, tested, probe = 5 + 0.01 * vectors, splits == TEST, Probe(False, True, 0)
    predicted = probe.fit(vectors, labels, splits)
    assert (predicted == labels)[tested].mean() > 0.85
    np.testing.assert_array_equal(probe.fit(vectors, np.where(tested, 0, labels), splits), predicted)
    monkeypatch.setattr(classifier, "_CHECKS", 1)
    assert (probe.fit(vectors, labels, splits) == labels)[tested].mean() < 0.7


def test_a_label_that_shows_only_in_rounding_is_not_learned():
    labels = np.arange(200) % 2
    vectors = np.where(labels[:, None], np.float32(1), np.nextafter(np.ones(8, np.float32), 2))
    splits = random_splits(200, (0.6, 0.2), 0)
    assert len(set(Probe(True, True, 0).fit(vectors, labels, splits)[splits == TEST])) == 1


def test_splits_have_their_shares_and_too_little_is_named():
    splits = random_splits(200, (0.7, 0.1), 0)
    assert sizes(splits) == {"train": 140, "validation": 20, "test": 40}
    assert too_few(splits, ["a", "b"] * 100) is None
    assert "needs 40, 10 and 20" in too_few(splits[:60])
    assert "one label" in too_few(splits, ["a"] * 200)
    assert "'c' has" in too_few(splits, ["a", "b"] * 99 + ["c"] * 2)


@pytest.mark.parametrize(("right", "count"), [(0, 20), (7, 20), (950, 1000)])
def test_the_margin_is_half_of_wilsons_interval(right, count):
    low, high = binomtest(right, count).proportion_ci(method="wilson")
    assert margin(np.array(right / count), count) == pytest.approx((high - low) / 2, abs=1e-4)


def test_a_spans_vector_joins_its_first_and_last_pieces(wordy):
    first, last = span_ends(Span(["bobns", "the", "\u200b", "dodns", "."], 1, 4, "NP"), wordy.tokenise)
    assert first.input.labels[first.position : last.position + 1] == ["the", "dodn", "##s"]
    assert span_vectors(np.array([[2, 3]]), np.array([[5, 7]])).tolist() == [[2, 3, 5, 7, 10, 21, -3, -4]]


def test_clusters_that_are_the_labels_score_one_and_others_about_nothing():
    draw, kinds = np.random.default_rng(0), np.arange(700) % 3
    noise, labels = draw.normal(size=(700, 3)), kinds.astype(str).tolist()
    assert held_out_nmi(noise + 50 * np.eye(3)[kinds], labels, draw) == pytest.approx((1, 0), abs=0.08)
    assert held_out_nmi(noise, labels, draw)[0] < 0.08


def test_the_preferred_verb_is_the_one_that_the_whole_model_prefers(wordy, wordy_folder, agreement_file):
    sentences = read_sentences(agreement_file)[0][:30]
    tokens = [masked_verb(sentence, wordy.tokenise, wordy.special_piece("mask")) for sentence in sentences]
    with open_states(wordy) as states:
        last = states.read(states.compute(tokens, silently), 2)
    whole = transformers.AutoModelForMaskedLM.from_pretrained(wordy_folder)
    tokenizer, expected = transformers.AutoTokenizer.from_pretrained(wordy_folder), []
    for (words, verb, wrong, *_), found in zip(
        sentences, _word_scores(wordy, with_top(wordy, type(whole)), last), strict=True
    ):
        ids = tokenizer(" ".join([*words[:verb], "[MASK]", *words[verb + 1 :]]), return_tensors="pt").input_ids
        logits = whole(ids).logits[ids == tokenizer.mask_token_id][0]
        np.testing.assert_allclose(found, logits.detach(), atol=1e-4)
        expected.append(bool(logits[tokenizer.vocab[words[verb]]] > logits[tokenizer.vocab[wrong]]))
    sentences[0] = sentences[0]._replace(wrong="bibts")
    scorable, right = preferences(wordy, sentences, last)
    assert (scorable.tolist(), right[1:].tolist()) == ([False] + [True] * 29, expected[1:])


def test_one_mask_hides_the_verb_and_the_word_index_falls_short_of_it(wordy):
    sentence = Sentence(["bobns", "of", "the", "dodn", "bibts", "it"], 4, "bibt", False, 0)
    mask = masked_verb(sentence, wordy.tokenise, wordy.special_piece("mask"))
    assert mask.input.labels[mask.position - 1 :] == ["dodn", "[MASK]", "it", "[SEP]"]
    assert mask.input.labels[word_index(sentence, mask).position] == "the"


def test_always_saying_plural_is_half_right_and_a_small_group_has_no_score():
    plural, places = np.arange(100) < 90, np.arange(100)
    found = scores(plural, plural, {"all": places < 100, "lopsided": places < 95, "few": places < 9})
    assert (found["all"]["accuracy"], found["all"]["balanced"]) == (0.9, 0.5)
    assert (found["lopsided"]["balanced"], found["few"]) == (None, None)


def test_the_network_is_a_sum_of_outer_products_that_padding_does_not_change():
    torch.manual_seed(0)
    net, embeddings, roles = Network(5, 4, 3, 7), torch.randn(4, 5), torch.tensor([2, 0, 2, PADDING])
    vectors = net.shared_role + net.roles
    bound = sum(torch.outer(vectors[roles[t]], net.filler(embeddings[t])) for t in range(3))
    torch.testing.assert_close(
        net(embeddings, torch.tensor([[0, 1, 2, 1]]), roles[None])[0], net.output(bound.flatten())
    )


def test_each_scheme_gives_its_roles(wordy):
    paths = piece_paths(Parse(("the", "bobns"), ("L", "R")), wordy.tokenise)
    roles = {name: list(scheme(paths, random.Random(0))) for name, scheme in SCHEMES.items()}
    assert roles.pop("random_tree") in (["[CLS]", "L", "RL", "RR", "[SEP]"], ["[CLS]", "LL", "LR", "R", "[SEP]"])
    assert roles == {
        "left_to_right": [0, 1, 2, 3, 4],
        "right_to_left": [4, 3, 2, 1, 0],
        "bag_of_words": [0] * 5,
        "bidirectional": [(0, 4), (1, 3), (2, 2), (3, 1), (4, 0)],
        "tree": ["[CLS]", "L", "R", "R", "[SEP]"],
    }
    assert numbered(["abb", "ac", "ca", "abd", "d"], [True] * 3 + [False] * 2) == [
        [1, 0, 0],
        [1, 2],
        [2, 1],
        [1, 0, 0],
        [0],
    ]


@pytest.mark.parametrize("truth", ["left_to_right", "tree"])
def test_the_scheme_that_made_the_vectors_fits_them_best(truth, monkeypatch):
    monkeypatch.setattr(network, "_UPDATES", 300)
    draw, numbers = random.Random(0), np.random.default_rng(0)
    ways = [random_paths(draw.randint(3, 6), draw) for _ in range(1500)]
    pieces, splits = [[draw.randrange(20) for _ in own] for own in ways], random_splits(1500, (0.8, 0.1), 0)
    roles = {
        name: numbered([SCHEMES[name](own, draw) for own in ways], splits == TRAIN)
        for name in ("left_to_right", "tree")
    }
    table, vectors = numbers.normal(size=(20, 4)), numbers.normal(size=(99, 3))
    targets = np.array(
        [(table[own].T @ vectors[its]).ravel() for own, its in zip(pieces, roles[truth], strict=True)], np.float32
    )
    left = {
        name: Fit(8, False, 0).errors(torch.tensor(table).float(), pieces, own, targets, splits).mean()
        / targets.var(0).mean()
        for name, own in roles.items()
    }
    assert left.pop(truth) < 0.1
    assert 0.3 < left.popitem()[1] < 1.2


@pytest.mark.parametrize("root", [None, 1, 4])
@pytest.mark.parametrize("seed", range(3))
def test_the_tree_is_the_heaviest_of_all_with_one_root(seed, root):
    weights = np.random.default_rng(seed).dirichlet([0.5] * 4, 4)

    def is_tree(parents):
        reached = range(1, 5)
        for _ in range(4):
            reached = [parents[word - 1] for word in reached if word]
        return not any(reached) and parents.count(0) == 1 and root in (None, parents.index(0) + 1)

    trees = filter(is_tree, itertools.product(range(5), repeat=4))
    best = max(trees, key=lambda parents: sum(weights[word, own - 1] for word, own in enumerate(parents) if own))
    assert heaviest_tree(weights, root) == list(best)
