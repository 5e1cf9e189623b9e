"""`lab pooling`: the graphs that it makes, those that it reads, and the command in its quick setting."""

import gzip
import json
from collections import Counter

import numpy as np
import pytest
import torch

from claimgraph import InputError, lab
from claimgraph.studies.pooling import runs, split, training
from claimgraph.studies.pooling.graphs import collate, graphs_fingerprint
from claimgraph.studies.pooling.mnist import mnist, superpixels
from claimgraph.studies.pooling.synthetic import colors, triangles
from claimgraph.studies.pooling.tu import read_tu
from claimgraph.studies.progress import silently

METHODS = ["global", "unsupervised", "supervised", "weak"]
SMALL = {
    "A": "1, 2\n2, 1\n2, 3\n3, 2\n4, 5\n5, 4\n",
    "graph_indicator": "1\n1\n1\n2\n2\n3\n",
    "graph_labels": "1\n2\n1\n",
    "node_labels": "0\n1\n0\n2\n2\n1\n",
}
CONTENT = [([0, 1, 0], 0, [[0, 1], [1, 2]]), ([2, 2], 1, [[0, 1]]), ([1], 0, [])]


def write_paths(folder, sizes, labels):
    """A set in the TU format in which each graph is a path, with the graph's label on its first node."""
    owners = np.repeat(np.arange(1, len(sizes) + 1), sizes)
    starts = np.flatnonzero(owners[:-1] == owners[1:]) + 1
    marks = np.zeros(len(owners))
    marks[np.cumsum(sizes) - sizes] = labels
    parts = {"A": np.c_[starts, starts + 1], "graph_indicator": owners, "graph_labels": labels, "node_labels": marks}
    for part, rows in parts.items():
        np.savetxt(folder / f"PATHS_{part}.txt", rows, "%d", ", ")
    return folder


def write_mnist(folder, count, prefix="t10k"):
    """Each image is a bar, the longer the higher its label."""
    labels, images = np.arange(count, dtype=np.uint8) % 10, np.zeros((count, 28, 28), np.uint8)
    for place, (image, label) in enumerate(zip(images, labels, strict=True)):
        image[place % 22 : place % 22 + 6, 2 : 8 + 2 * label] = 255 - place
    for name, array in (("images-idx3", images), ("labels-idx1", labels)):
        header = np.array([0x800 + array.ndim, *array.shape], ">i4")
        (folder / f"{prefix}-{name}-ubyte").write_bytes(header.tobytes() + array.tobytes())
    return folder


@pytest.fixture(autouse=True)
def few_deletions(monkeypatch):
    monkeypatch.setattr(runs, "DELETION_SAMPLE", 1)


@pytest.fixture
def run(cli, tmp_path):
    def run(*arguments):
        result = cli("lab", "pooling", *arguments, "--quick", "--output", tmp_path / "out")
        assert result.code == 0, result.err
        results = json.loads((tmp_path / "out/results.json").read_text())
        assert {"report.html", "accuracy.svg", "graphs.png"} <= set(results["files"])
        return results, (tmp_path / "out/report.html").read_text(encoding="utf-8")

    return run


def shape(accuracy):
    return {method: {test: len(values) for test, values in tests.items()} for method, tests in accuracy.items()}


@pytest.fixture
def small(tmp_path):
    def write(save=str.encode, **changed):
        for part, text in (SMALL | changed).items():
            if text is not None:
                (tmp_path / f"TOY_{part}.txt").write_bytes(save(text))
        return tmp_path

    return write


def content(folder):
    return [(graph.features.tolist(), graph.label, graph.edges.T.tolist()) for graph in read_tu(folder).graphs]


def test_colors_counts_green_nodes_in_distinct_graphs_and_has_new_colours_only_in_large_c():
    task = colors(220, 30, 0)
    assert Counter(graph.size for graph in task.train) == dict.fromkeys(range(4, 26), 10)
    assert {graph.label for graph in task.train} == set(range(11))
    assert len({graphs_fingerprint([graph]) for graph in [*task.train, *task.tests["orig"]]}) == 250
    for name, graphs in {"train": task.train, **task.tests}.items():
        seen = {tuple(row) for graph in graphs for row in graph.features.tolist()}
        assert len(seen) == (9 if name == "large_c" else 3)
        for graph in graphs:
            green = (graph.features == [0, 1, 0, 0]).all(1)
            assert graph.label == green.sum() == graph.features[:, 1].sum()
            assert graph.target * graph.label == pytest.approx(green.astype(float))
            assert graph.size <= graph.edges.shape[1] < 2 * graph.size
            assert (graph.size > 25) == name.startswith("large")


def test_triangles_are_counted_as_a_search_counts_them_and_labels_are_even():
    task = triangles(30, 10, 0)
    assert Counter(graph.label for graph in task.train) == dict.fromkeys(range(1, 11), 3)
    for graph in [*task.train, *task.tests["large"]]:
        edges = set(map(tuple, graph.edges.T.tolist()))
        corners = [n for a, b in edges for c in range(graph.size) if {(a, c), (b, c)} <= edges for n in (a, b, c)]
        assert len(corners) == 3 * graph.label
        assert graph.target == pytest.approx(np.bincount(corners, minlength=graph.size) / len(corners))
        assert graph.features.tolist() == np.bincount(graph.edges.ravel(), minlength=graph.size).tolist()


def test_superpixels_have_their_intensity_and_their_centre():
    image = np.zeros((28, 28), np.uint8)
    image[3:9, 15:27] = 255
    nodes = superpixels(image)
    assert 40 <= len(nodes) <= 75
    assert nodes[nodes[:, 0] > 0.5, 1:].mean(0) * 28 == pytest.approx([5.5, 20.5], abs=1)


def test_mnist_is_standardised_on_training_images_and_then_given_noise(tmp_path):
    task = mnist(write_mnist(tmp_path, 25), 100, 100, 0, silently)
    assert (len(task.train), len(task.tests["orig"]), "test set only" in task.facts["Images"]) == (15, 10, True)
    assert not {graph.features.tobytes() for graph in task.train} & {g.features.tobytes() for g in task.tests["orig"]}
    nodes = np.concatenate([graph.features for graph in task.train])
    assert [*nodes.mean(0), *nodes.std(0)] == pytest.approx([0] * 5 + [1] * 5, abs=1e-4)
    clean, grey, coloured = (np.concatenate([graph.features for graph in test]) for test in task.tests.values())
    assert (grey - clean).std(0) == pytest.approx([0.4] * 3 + [0] * 2, abs=0.05)
    assert (coloured - clean).std(0) == pytest.approx([0.6] * 3 + [0] * 2, abs=0.06)
    assert (grey[:, 0] == grey[:, 2]).all() and (coloured[:, 0] != coloured[:, 2]).all()

    graph = task.train[0]
    adjacency, distance = collate([graph], 5, torch.device("cpu")).adjacency[0], np.subtract(*graph.positions[:2])
    assert adjacency[0, :2].tolist() == pytest.approx([0, np.exp(-np.hypot(*distance) / (0.1 * np.pi) ** 2)])
    assert graph.target.sum() == pytest.approx(1)


def test_mnist_trains_on_the_train_files_when_they_are_there(tmp_path):
    task = mnist(write_mnist(write_mnist(tmp_path, 11), 12, "train"), 100, 100, 0, silently)
    assert (len(task.train), len(task.tests["noisy"])) == (12, 11)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("t10k-images-idx3-ubyte", lambda data: data[:-1], "not a whole idx file of 28 by 28 images"),
        ("t10k-labels-idx1-ubyte", lambda data: b"", "not a whole idx file of labels"),
        ("t10k-labels-idx1-ubyte", lambda data: data[:-1] + b"\x0a", "does not hold a digit for each of the 12"),
        ("t10k-labels-idx1-ubyte", lambda data: data, "too few images"),
    ],
)
def test_bad_mnist_files_are_explained(tmp_path, name, change, message):
    path = write_mnist(tmp_path, 12) / name
    path.write_bytes(change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        mnist(tmp_path, 100, 100, 0, silently)


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: (text.replace("\n", "\r\n") + "\r\n \r\n").encode("utf-8-sig"),
        lambda text: gzip.compress(text.strip().encode()),
        lambda text: text.replace(", ", "\t").encode("utf-16"),
        lambda text: text.replace("\n", ".0\n").encode(),
    ],
)
def test_a_tu_folder_reads_the_same_however_it_was_saved(small, save):
    assert content(small(save)) == CONTENT


def test_signed_labels_one_way_edges_loops_and_mingled_nodes_read_the_same(small):
    mingled = {"graph_indicator": "2\n1\n3\n1\n2\n1\n", "node_labels": "9\n-1\n4\n4\n9\n-1\n"}
    assert content(small(graph_labels="-1\n1\n-1\n", A="6,4\n1,5\n2,4\n2,4\n3,3\n", **mingled)) == CONTENT


def test_without_node_labels_the_features_are_degrees(small):
    assert [features for features, *_ in content(small(node_labels=None))] == [[1, 2, 1], [1, 1], [0]]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"A": None}, "has no TOY_A.txt"),
        ({"A": "1, 2\n\n2\n"}, "TOY_A.txt, line 3: it reads '2'"),
        ({"A": "from, to\n1, 2\n"}, "TOY_A.txt, line 1: it reads 'from, to'"),
        ({"A": "1, 2\n0, 1\n"}, "line 2: the edge 0, 1 is not among nodes 1 to 6"),
        ({"A": "1, 7\n"}, "line 1: the edge 1, 7 is not among"),
        ({"A": "3, 4\n"}, "line 1: nodes 3 and 4 are in different graphs"),
        ({"A": "1, 1e99\n"}, "line 1: it reads"),
        ({"graph_labels": "1\n2\n"}, "TOY_graph_indicator.txt, line 6: there is no graph 3"),
        ({"graph_labels": "1\n2\n1\n2\n"}, "TOY_graph_labels.txt, line 4: this label's graph has no node"),
        ({"graph_labels": "1\n0.5\nnan\n"}, "line 2: it reads '0.5'. Give a graph's class"),
        ({"graph_labels": "\n"}, "is empty"),
        ({"node_labels": "1\n2\n"}, "has 2 labels for 6 nodes"),
    ],
)
def test_a_malformed_tu_file_is_named_with_its_line(small, changed, message):
    with pytest.raises(InputError) as error:
        read_tu(small(**changed))
    assert message in str(error.value)


def test_a_folder_trains_on_its_smaller_half_and_tests_on_the_rest(tmp_path, monkeypatch):
    monkeypatch.setattr(split, "_LARGEST", 41)
    task = split.folder_task(write_paths(tmp_path, range(2, 43), [0, 1] * 20 + [0]), 15, None, None, 0)
    trained, tested = ({graph.size for graph in graphs} for graphs in (task.train, task.tests["large"]))
    assert (len(trained), max(trained) <= 21, tested) == (15, True, set(range(2, 42)) - trained)
    assert task.facts["Graphs dropped"].startswith("1,")


def test_graphs_of_one_size_are_halved(tmp_path):
    task = split.folder_task(write_paths(tmp_path, [4] * 30, [0, 1] * 15), None, None, None, 0)
    assert (len(task.train), len(task.tests["large"])) == (15, 15)


@pytest.mark.parametrize(
    ("labels", "max_nodes", "message"),
    [
        ([0, 1] * 9, None, "too few graphs: 18"),
        ([1] * 20, None, "one class for 20 graphs"),
        (range(20), None, "20 classes for 20 graphs"),
        ([0, 1] * 10, 5, "Raise --max-nodes to 11"),
        ([0] * 10 + [1] * 10, None, "training graphs of .* are all of one class"),
        ([0, 1] * 5 + [1] * 10, None, "test graphs of .* are all of one class"),
    ],
)
def test_a_folder_that_could_give_no_meaningful_score_is_refused(tmp_path, labels, max_nodes, message):
    with pytest.raises(InputError, match=message):
        split.folder_task(write_paths(tmp_path, range(2, 2 + len(labels)), labels), None, None, max_nodes, 0)


def test_colors_gives_a_fraction_for_each_method_test_set_and_seed(run):
    results, report = run("colors", "--seeds", 2, "--train-graphs", 10, "--test-graphs", 10, "--starts", 3, "--depths")
    expected = {method: {"orig": 2, "large": 2, "large_c": 2} for method in METHODS}
    assert shape(results["accuracy"]) == shape(results["auc"]) == expected
    assert all(0 <= share <= 1 for tests in results["accuracy"].values() for row in tests.values() for share in row)
    assert (len(results["start_cosine"]), len(results["seconds"]["weak"])) == (2, 2)
    assert results["initialisation"]["cosine"] == [-1, 0, 1]
    assert shape(results["initialisation"]["accuracy"])["supervised"]["large_c"] == 3
    early, deep = (results["depths"][name]["multiply_adds"]["large"][0] for name in ("early", "deep"))
    assert early < deep
    assert "initialisation.svg" in results["files"]
    assert "trains too little" in report


def test_triangles_scores_both_poolings_and_true_attention_is_perfect(run):
    results, report = run("triangles", "--methods", "supervised,true", "--network", "gin", "--top-k", 0.8)
    assert results["auc"]["true"] == {"orig": [1], "large": [1]}
    assert np.shape(results["later_auc"]["supervised"]["large"]) == (1, 1)
    assert {"network": "gin", "threshold": None, "top_k": 0.8}.items() <= results["settings"]["supervised"].items()
    assert "supervised, pooling 2" in report


def test_mnist_says_that_it_split_the_test_images(run, tmp_path):
    results, report = run("mnist", "--images", write_mnist(tmp_path, 20), "--methods", "supervised")
    assert list(results["accuracy"]["supervised"]) == ["orig", "noisy", "noisy_c"]
    assert "split at random" in report


def test_a_folder_is_tuned_on_its_training_graphs_and_has_no_supervised_run(run, tmp_path):
    results, report = run(write_paths(tmp_path, range(2, 26), [0, 1] * 12), "--trials", 3, "--beta", 2)
    assert shape(results["accuracy"]) == {method: {"large": 1} for method in ("global", "unsupervised", "weak")}
    assert results["auc"]["weak"] == {"large": [None]}
    trials = results["tuning"]["weak"]
    best = max(trials, key=lambda trial: np.mean(trial["accuracy"]) - np.std(trial["accuracy"]))
    assert (best["chosen"], best["setting"]) == (True, results["settings"]["weak"])
    assert [trial["setting"]["beta"] for trial in trials] == [2, 2, 2]
    assert "no supervised run" in report


def test_training_learns_to_count_and_supervision_turns_attention_to_the_green_nodes(monkeypatch):
    monkeypatch.setattr(training, "_RATE", 0.03)
    study = lab.pooling("colors", methods=["supervised"], seeds=1, train_graphs=64, test_graphs=20, epochs=80)
    assert study.auc["supervised"]["large"][0] > 0.99
    assert study.accuracy["supervised"]["orig"][0] > 0.7


def test_a_stopped_study_resumes_to_the_same_results(monkeypatch, tmp_path):
    def study(*methods):
        found = lab.pooling("colors", methods=methods, quick=True, test_graphs=10)
        return found.auc["weak"], found.accuracy["weak"]["orig"].tolist()

    uninterrupted, train, trained = study("weak"), runs.train, []

    def stop_the_second(network, graphs, setting, seed, advance):
        trained.append(setting.pooling is not None)
        if len(trained) == 2:
            raise KeyboardInterrupt
        train(network, graphs, setting, seed, advance)

    monkeypatch.setenv("CLAIMGRAPH_CACHE", str(tmp_path))
    monkeypatch.setattr(runs, "train", stop_the_second)
    with pytest.raises(KeyboardInterrupt):
        study("global", "weak")
    assert study("global", "weak") == study("weak") == uninterrupted
    assert trained == [False, True, True]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["colours"], "colours is not a folder. Give colors,"),
        (["."], "has no NAME_A.txt"),
        ([".", "--methods", "supervised"], "no true attention"),
        (["mnist"], "Give --images"),
        (["mnist", "--images", "."], "has no t10k-images-idx3-ubyte"),
        (["mnist", "--images", "gone"], "gone cannot be opened"),
        (["colors", "--methods", "all"], "Choose one of global,"),
        (["colors", "--top-k", 0.5, "--threshold", 0.1], "Leave one out"),
        (["colors", "--top-k", 8], "the share of nodes"),
        (["colors", "--threshold", "nan"], "a share of attention"),
        (["colors", "--pool-after", "1,3"], "has 2 layers"),
        (["colors", "--pool-after", "deep"], "not a list of layers"),
        (["colors", "--trials", 3], "only for a folder"),
        (["triangles", "--starts", 3], "Use it on colors"),
    ],
)
def test_bad_options_are_explained_and_leave_no_folder(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = cli("lab", "pooling", *arguments, "--output", "out")
    assert (result.code, result.out, (tmp_path / "out").exists()) == (2, "", False)
    assert message in result.err


def test_python_refuses_too_few_graphs():
    with pytest.raises(InputError, match="`train_graphs` is 3"):
        lab.pooling("colors", train_graphs=3)
