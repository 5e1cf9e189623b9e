"""Heads as parsers, on maps built by hand, and the probes."""

import random
from dataclasses import replace

import numpy as np
import pytest
import torch

from claimgraph import InputError, lab
from claimgraph.studies.model import Model
from claimgraph.studies.syntax.parsing import Scores, offset_heads, predicted_heads
from claimgraph.studies.syntax.probes import AttentionProbe, DistanceProbe, Example, attachment_score, right_branching
from claimgraph.studies.syntax.vectors import read_vectors
from claimgraph.studies.treebank import read_treebank


def example(maps, heads, scored=None):
    vectors = torch.randn(len(heads), 3, generator=torch.Generator().manual_seed(0))
    return Example(lambda: maps, vectors, torch.tensor(heads), torch.tensor(scored or [True] * len(heads)))


def test_a_prediction_passes_over_the_word_itself_and_special_tokens():
    words = [[0.3, 0.01, 0.02], [0.1, 0.2, 0.1], [0.01, 0.03, 0.4]]
    maps = np.pad(np.array(words, np.float32), 1, constant_values=0.5)[None, None]
    assert predicted_heads(maps)[:, 0, 0].tolist() == [[3, 1, 2], [2, 3, 2]]
    assert offset_heads(3)[[1, 3]].tolist() == [[0, 0, 1], [2, 3, 3]]


def test_a_possessor_is_scored_by_the_clitic_after_it(conll):
    (sentence,) = read_treebank(conll("1 Ada 3 poss", "2 ’s 1 possessive", "3 mill 0 root", "4 . 3 punct"))
    scores = Scores()
    scores.add(sentence.words, np.array([[[[2, 3, 1, 3]]], [[[3, 4, 1, 1]]]]))
    found = scores.best("poss", scores)
    assert (found["accuracy"], found["direction"], found["baseline"], found["offset"]) == (1, "dependent to head", 1, 1)
    assert (scores.best("all", scores)["accuracy"], scores.relations(1)) == (0.5, ["all", "poss", "possessive"])


def test_a_held_out_head_is_not_chosen_on_its_own_sentences(conll):
    (sentence,) = read_treebank(conll("1 a 2 det", "2 mill 0 root"))
    first, second = Scores(), Scores()
    first.add(sentence.words, np.array([[[[2, 1], [1, 1]]]] * 2))
    second.add(sentence.words, np.array([[[[1, 1], [2, 1]]]] * 2))
    found = [second.best("det", chosen_on) for chosen_on in (second, first)]
    assert [(best["head"], best["accuracy"]) for best in found] == [("1-2", 1), ("1-1", 0)]


def test_the_study_finds_a_planted_head_and_the_probes_learn_from_it(tiny_folder, conll, monkeypatch):
    draw, rows, trees = random.Random(0), [], {}
    for _ in range(60):
        forms = draw.sample("abcdefghijklmnopqrstuvwxyz", 7)
        heads = [0, *(draw.choice([other for other in range(1, 8) if other != place]) for place in range(2, 8))]
        trees["".join(forms)] = heads
        rows += [*(f"{n} {forms[n - 1]} {head} {'dep' if head else 'root'}" for n, head in enumerate(heads, 1)), ""]
    real = Model.maps

    def planted(model, inputs):
        """Head 2-3 attends to each word's head. The random control is left as it is."""
        for item, maps in real(model, inputs):
            if model.name != "control":
                starts = item.word_starts
                maps[1, 2] = np.eye(len(item.ids))[-1]
                for word, head in enumerate(trees["".join(item.words[1:-1])], 1):
                    maps[1, 2, starts[word] : starts[word + 1]] = np.eye(len(item.ids))[starts[head]]
            yield item, maps

    randomised = Model.randomised
    monkeypatch.setattr(Model, "maps", planted)
    monkeypatch.setattr(Model, "randomised", lambda model, seed: replace(randomised(model, seed), name="control"))
    study = lab.syntax(conll(*rows), model=tiny_folder)
    found = study.relations["dep"]
    assert (found["head"], found["direction"], found["accuracy"], found["count"]) == (
        "2-3",
        "dependent to head",
        1,
        360,
    )
    assert (found["held_out"]["accuracy"], found["held_out"]["count"]) == (1, 72)
    assert (study.relations["all"]["accuracy"], study.head_accuracy["dep"][0, 1, 2]) == (pytest.approx(6 / 7), 1)
    assert study.probe_sentences == {"training": 44, "validation": 4, "test": 12}
    assert min(study.probes["attention"], study.probes["attention_and_words"]) > 0.75
    assert (
        max(found["baseline"], study.probes["random_attention_and_words"], study.probes["distances_and_words"]) < 0.45
    )


def test_a_training_file_is_not_reported_on_and_long_sentences_are_counted(tiny_folder, treebank, conll):
    training = conll("1 A 2 det", "2 mill 0 root", "", f"1 {'x' * 200} 0 root")
    study = lab.syntax(treebank, train=training, model=tiny_folder, min_count=2)
    assert (study.sentences, study.words, study.dropped["too_long"], study.probes) == (5, 58, 1, {})
    assert study.relations["det"]["held_out"]["count"] == study.relations["det"]["count"] == 7
    assert study.relations["amod"]["held_out"] is None
    with pytest.raises(InputError, match="also the training file"):
        lab.syntax(treebank, train=treebank, model=tiny_folder)


def test_the_attention_probe_follows_its_formula():
    torch.manual_seed(0)
    probe, maps = AttentionProbe(2, 3), torch.rand(5, 5, 2)
    for parameter in probe.parameters():
        parameter.data.normal_()
    sentence = example(maps, [2, 0, 2])
    matrix, (a, b), vectors = torch.cat(list(probe.words)).T, probe.root, sentence.vectors

    def f(d, c):
        return torch.cat([maps[d, c], maps[c, d]])

    for d in (1, 2, 3):
        root = probe.weights @ (a * f(d, 0) + b * f(d, 4))
        rest = [(matrix @ torch.cat([vectors[d - 1], vectors[c - 1]]) + probe.weights) @ f(d, c) for c in (1, 2, 3)]
        torch.testing.assert_close(probe(sentence)[d - 1], torch.stack([root, *rest]))
    assert [sum(map(torch.numel, AttentionProbe(144, width).parameters())) for width in (0, 100)] == [290, 57_890]


def test_the_distance_probe_follows_its_formula():
    probe, sentence = DistanceProbe(3), example(None, [2, 0, 2, 2])
    first, second = sentence.vectors[3], sentence.vectors[1]
    inputs = [[0.0] * 13 + [1], [*first, *second, 0, 2 / 4, 1, 0, 0, 0, 0, 0]]
    expected = probe.score(torch.tanh(probe.hidden(torch.tensor(inputs))))[:, 0]
    torch.testing.assert_close(probe(sentence)[3, [0, 2]], expected)


def test_the_attachment_score_counts_roots_and_not_punctuation():
    assert attachment_score(right_branching, [example(None, [2, 0, 4, 2], [True, True, False, True])]) == 1 / 3


def test_word_vectors_are_read_with_one_for_all_unknown_words(tmp_path):
    (tmp_path / "vectors").write_text("3 2\nmill 1 2\n. . . 9 9\nboat 3 6 \n")
    found = read_vectors(tmp_path / "vectors", {"mill", "boat", "oar"})
    assert {word: vector.tolist() for word, vector in found.items()} == {"mill": [1, 2], "boat": [3, 6], "oar": [2, 4]}
    (tmp_path / "vectors").write_text("mill 1 2\nboat 3\n")
    with pytest.raises(InputError, match="line 2: this is not a word and 2 numbers"):
        read_vectors(tmp_path / "vectors", {"mill"})
