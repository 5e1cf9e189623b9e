"""Segments, and the statistics over them, against plain loops."""

import gzip
import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon, pdist, squareform
from tiny import save_tiny

from claimgraph import InputError, lab
from claimgraph.studies.attention.distances import js_distances
from claimgraph.studies.attention.segments import read_segments
from claimgraph.studies.attention.statistics import behaviours, head_statistics
from claimgraph.studies.attention.study import _scaled
from claimgraph.studies.model import Model


def read(path, model, length=128, seed=0):
    dropped = Counter()
    return list(read_segments(path, model.tokenise, length, seed, dropped)), dropped


def parts(segment):
    return "".join(segment.words[1:-1]).split("[SEP]")


@pytest.mark.parametrize(("length", "sharpness"), [(3, 1), (23, 0.02), (40, 1), (130, 30)])
@pytest.mark.parametrize("threads", [1, 3])
def test_distances_equal_scipys(length, sharpness, threads):
    maps = np.random.default_rng(0).dirichlet([sharpness] * length, (5, length)).astype(np.float32)
    maps[3], maps[4] = maps[0], np.eye(length)
    smoothed = 0.999 * maps.astype(float) + 0.001 / length
    expected = [[(jensenshannon(p, q, axis=1) ** 2).sum() for q in smoothed] for p in smoothed]
    np.testing.assert_allclose(js_distances(maps, threads) / length, np.array(expected) / length, atol=2e-6)


@pytest.mark.parametrize("heads", [2, 30])
def test_the_map_keeps_distances_that_fit_in_a_plane(heads):
    distances = pdist(np.random.default_rng(0).random((heads, 2)))
    np.testing.assert_allclose(pdist(_scaled(squareform(distances))), distances, atol=1e-6)


def test_statistics_equal_their_definitions(tiny):
    item = tiny.tokenise.texts("a,b", "c.")
    maps, size, separators = tiny.maps_of(item), 8, (4, 7)
    found = head_statistics(item, maps)
    for layer, head in product(range(2), range(4)):
        weights = maps[layer, head].astype(float)
        entropy = [-sum(p * math.log(p) for p in 0.9999 * row + 0.0001 / size) for row in weights]
        expected = {
            "current": sum(weights[i, i] for i in range(size)) / size,
            "next": sum(weights[i, i + 1] for i in range(size - 1)) / size,
            "previous": sum(weights[i, i - 1] for i in range(1, size)) / size,
            "to_cls": sum(row[0] for row in weights) / size,
            "to_sep": sum(row[4] + row[7] for row in weights) / size,
            "to_punctuation": sum(row[2] + row[6] for row in weights) / size,
            "sep_to_sep": sum(weights[i, j] for i in separators for j in separators) / 2,
            "other_to_sep": sum(weights[i, j] for i in (0, 1, 2, 3, 5, 6) for j in separators) / 6,
            "entropy": sum(entropy) / size,
            "cls_entropy": entropy[0],
        }
        assert {name: values[layer, head] for name, values in found.items()} == pytest.approx(expected, abs=1e-5)


def test_heads_are_named_by_what_they_mostly_do(tiny):
    item = tiny.tokenise.texts("abcdefghij.")
    same = np.eye(13, dtype=np.float32)
    maps = [
        np.roll(same, 1, 1),
        np.roll(same, -1, 1),
        np.full((13, 13), 1 / 13),
        *(same[[n] * 13] for n in (0, 12, 11)),
    ]
    statistics = head_statistics(item, np.array([[*maps, same]], np.float32))
    assert behaviours(statistics, math.log(13)) == [
        ["next", "previous", "broad", "[CLS]", "[SEP]", "punctuation", "other"]
    ]


def test_a_study_is_the_mean_over_its_segments(tiny, tiny_folder, segments):
    study = lab.attention(segments, model=tiny_folder, limit=4, gradient_limit=0)
    items = read(segments, tiny)[0][:4]
    each = [head_statistics(item, tiny.maps_of(item))["to_sep"] for item in items]
    distance = sum(js_distances(tiny.maps_of(item).reshape(8, len(item.ids), -1)) for item in items)
    assert (study.segments, study.tokens, study.gradient) == (4, sum(len(item.ids) for item in items), {})
    np.testing.assert_allclose(study.to_sep, np.mean(each, 0), atol=1e-5)
    np.testing.assert_allclose(study.js_distance, distance / study.tokens, atol=1e-5)
    assert study.between_layers == pytest.approx(study.js_distance[:4, 4:].mean())
    zero = lab.attention(segments, model=tiny_folder, limit=4, gradient_limit=0, segment_ids="zero")
    assert not np.allclose(zero.to_sep, study.to_sep, atol=1e-4)


def test_a_bert_of_the_published_shape_is_drawn_in_the_published_heads(segments, tmp_path):
    folder = save_tiny(tmp_path / "model", hidden_size=24, num_hidden_layers=12, num_attention_heads=12)
    study = lab.attention(segments, model=folder, limit=1, gradient_limit=0)
    drawn = [diagram.title for diagram in study._diagrams[0]]
    assert drawn == [f"Head {layer}-{head}" for head in (1, 12) for layer in (1, 3, 8, 12)]
    assert [diagram.title for diagram in study._published] == ["Head 1-1", "Head 3-1", "Head 8-7", "Head 11-6"]
    model = Model.load(folder)
    last = model.maps_of(read(segments, model)[0][0])[7, 6, -1, [0, *range(-15, 0)]]
    np.testing.assert_allclose(np.delete(study._published[2].weights[-1], 1), last / last.sum(), atol=1e-5)
    assert "published-heads" in [plot.name for plot in study._page().plots]


def test_a_segment_is_two_runs_of_sentences_from_one_document(tiny, tmp_path):
    (tmp_path / "text").write_text("One ran. Two ran.\nSix ran.\n\nAlone here.\n\n\nA cat. A dog.\n")
    cuts = set()
    for seed in range(8):
        (first, second), dropped = read(tmp_path / "text", tiny, seed=seed)
        assert ("".join(parts(first)), parts(second)) == ("Oneran.Tworan.Sixran.", ["Acat.", "Adog."])
        assert dropped == {"lone_sentences": 1}
        cuts.add(parts(first)[0])
    assert cuts == {"Oneran.", "Oneran.Tworan."}


def test_a_long_pair_loses_pieces_from_the_ends_of_its_longer_part(tiny, tmp_path):
    (tmp_path / "text").write_text("Hi there. Abcdefghijklmnopqrstuvwxyz0123456789.\n")
    (segment,), _ = read(tmp_path / "text", tiny, 24)
    kept = "".join(label.removeprefix("##") for label in segment.labels[11:-1])
    assert (len(segment.ids), parts(segment)[0]) == (24, "Hithere.")
    assert kept in "bcdefghijklmnopqrstuvwxyz0123456789"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: text.replace("\n", " \r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("utf-16"),
    ],
)
def test_segments_do_not_depend_on_how_the_file_was_saved(tiny, segments, tmp_path, save):
    (tmp_path / "other").write_bytes(save(segments.read_text()))
    assert [item.ids for item in read(tmp_path / "other", tiny)[0]] == [item.ids for item in read(segments, tiny)[0]]


@pytest.mark.parametrize(
    "options",
    [{"limit": 0}, {"segment_ids": "one"}, {"max_tokens": 3}, {"max_tokens": 513}, {"seed": -1}, {"threads": 0}],
)
def test_a_bad_option_is_refused(tiny_folder, segments, options):
    with pytest.raises(InputError, match=next(iter(options)).replace("_", ".")):
        lab.attention(segments, model=tiny_folder, **options)
