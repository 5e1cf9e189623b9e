"""Trees, chunks, SentEval's rows, agreement sentences and binary parses."""

import gzip
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from claimgraph import InputError
from claimgraph.readers.single import open_single
from claimgraph.studies.layers.agreement.sentences import read_sentences
from claimgraph.studies.layers.composition.parses import read_parses
from claimgraph.studies.layers.probe.reading import read_tasks
from claimgraph.studies.layers.spans.chunks import read_spans
from claimgraph.studies.layers.trees import Tree, read_trees

MILL = "(ROOT\n  (S (NP-SBJ-1 (DT The) (NN mill))\n    (VP (VBD shut) (NP (-NONE- *T*-1))) (-LRB- -LRB-)))\n"
SAVED = {
    "plain": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "blank lines": lambda text: f"\n\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip().encode(),
}


def trees_of(path):
    with open_single(path) as file:
        return list(read_trees(file))


def chunks_of(path):
    return [(span.label, " ".join(span.words[span.start : span.end])) for span in read_spans(path)]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_tree_loses_its_root_traces_and_escapes_however_it_is_saved(write, save):
    subject = Tree("NP", (Tree("DT", word="The"), Tree("NN", word="mill")), functions=("SBJ",))
    expected = Tree("S", (subject, Tree("VP", (Tree("VBD", word="shut"),)), Tree("-LRB-", word="(")))
    assert trees_of(write(save(f"# A comment\n{MILL}{MILL.replace('ROOT', '')}"))) == [expected] * 2


LEAVES = st.builds(Tree, st.just("NN"), word=st.text("aZ#é東.", min_size=1, max_size=3))
TREES = st.recursive(LEAVES, lambda below: st.builds(Tree, st.just("NP"), st.lists(below, min_size=1).map(tuple)))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(trees=st.lists(TREES, min_size=1, max_size=3), gap=st.sampled_from([" ", "\n", "\t\n  "]))
def test_any_tree_is_read_back_and_its_paths_and_chunks_cover_its_words(tmp_path_factory, trees, gap):
    def written(tree):
        return f"({tree.label}{gap}{tree.word or gap.join(map(written, tree.children))})"

    path = tmp_path_factory.mktemp("trees") / "trees"
    path.write_text(gap.join(f"(ROOT {written(tree)})" for tree in trees), encoding="utf-8")
    assert trees_of(path) == trees
    assert " ".join(text for _, text in chunks_of(path)) == " ".join(word for tree in trees for word in tree.words)
    for parse in read_parses([path]):
        assert list(parse.paths) == sorted(set(parse.paths))
        assert sum(0.5 ** len(way) for way in parse.paths) == pytest.approx(1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MILL + "(S (NN a)\n" + MILL, "line 4: this tree is never closed"),
        (MILL + "(S (NN a)))", "line 4: '\\)' stands outside"),
        ("(S (NP the mill) (VBD shut))", "line 1: a word has no bracket"),
        ("(S " * 300, "over 200 levels"),
    ],
)
def test_a_broken_tree_is_named_by_its_line(write, text, message):
    with pytest.raises(InputError, match=message):
        trees_of(write(text))


def test_chunks_from_a_tree_are_as_conll_cuts_them(write):
    tree = """(S (NP (DT A) (ADJP (RB very) (JJ old)) (NML (NN water)) (NN mill)) (VP (VBZ has) (VP (VBN given)
        (NP (PRP us)) (NP (NN flour)) (SBAR (IN since) (S (NP (PRP it)) (VP (VBD opened) (PP (IN in)
        (NP (CD 1902)))))))) ('' '') (. .))"""
    assert chunks_of(write(tree)) == [
        ("NP", "A very old water mill"),
        ("VP", "has given"),
        ("NP", "us"),
        ("NP", "flour"),
        ("SBAR", "since"),
        ("NP", "it"),
        ("VP", "opened"),
        ("PP", "in"),
        ("NP", "1902"),
        ("O", '" .'),
    ]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_chunks_in_columns_may_open_with_a_bracket_or_without_a_b(write, save):
    rows = "( ( O\n# # B-NP\n5 CD I-NP\nus PRP B-NP\ngo VB I-VP\n\nsee VB I-VP\n"
    assert chunks_of(write(save(rows))) == [("O", "("), ("NP", "# 5"), ("NP", "us"), ("VP", "go"), ("VP", "see")]


def senteval(count=40):
    splits = ["tr"] * 4 + ["va", "te"]
    return "".join(f"{split}\t{n % 2}\tunused\tthe {'old ' * n}mill\n" for split in splits for n in range(count))


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_senteval_file_is_known_by_its_name_and_sampled_evenly(write, save, wordy):
    read = read_tasks([write(save(senteval()), "past_present.txt").parent], None, wordy.tokenise, 120, 0)
    assert (list(read.examples), read.from_trees) == (["Tense"], False)
    kinds = [example[:2] for example in read.examples["Tense"]]
    assert [kinds.count((split, label)) for split in range(3) for label in "01"] == [40, 40, 10, 10, 10, 10]
    assert {example.words[0] for example in read.examples["Tense"]} == {"the"}


def test_a_sample_of_many_labels_keeps_fewer_of_them_whole(write, wordy):
    rows = "".join(f"{split}\tword{n}\tthe mill\n" for n in range(200) for split in ["tr"] * 10 + ["va", "te"])
    examples = read_tasks([write(rows, "word_content.txt")], None, wordy.tokenise, 300, 0).examples["WC"]
    assert (len({example.label for example in examples}), len(examples)) == (20, 240)


def test_a_file_of_another_name_is_the_task_asked_for_or_one_of_its_own(write, wordy):
    path = write(senteval(70), "voice.tsv")
    assert list(read_tasks([path], ["WC"], wordy.tokenise, 999, 0).examples) == ["WC"]
    read = read_tasks([path], None, wordy.tokenise, 999, 0)
    assert (list(read.examples), read.dropped) == (["voice"], {"too_long": 12})


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_a_verbs_number_comes_from_its_two_forms(write, save):
    forms = [("is", "are"), ("were", "was"), ("pass", "passes"), ("tries", "try"), ("has", "have"), ("lie", "lie")]
    write(save("".join(f"it {right} . <eos>\n" for right, _ in forms)), "a.text")
    gold = write(save("".join(f"1\t{right}\t{wrong}\t2\n" for right, wrong in forms)), "a.gold")
    for path in (gold, gold.with_suffix(""), gold.parent):
        sentences, unclear = read_sentences(path)
        assert unclear == 1
        assert [sentence.is_plural for sentence in sentences] == [False, True, True, False, False]
        assert sentences[0] == (["it", "is", "."], 1, "are", False, 2)


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        ("2\tis\tare\t0", "line 1: word 2 of its sentence is not 'is'"),
        ("1\tis\tis\t0", "not a singular and a plural"),
        ("\n1\tis\tare", "line 2: write the verb's index"),
        ("1\tis\tare\t0\n" * 2, "has 1 sentences, and .* has 2 rows"),
    ],
)
def test_a_gold_row_that_does_not_fit_its_sentence_is_refused(write, gold, message):
    write("it is", "a.text")
    with pytest.raises(InputError, match=message):
        read_sentences(write(gold, "a.gold"))


def test_a_premise_is_read_once_with_the_way_to_each_word(write):
    rows = [{"sentence1_binary_parse": parse} for parse in ["( ( The mill ) ( -LRB- . ) )"] * 2 + ["Go"]]
    assert read_parses([write("\n".join(map(json.dumps, rows))), write("(S (A a) (B b) (C c))", "more")]) == [
        (("The", "mill", "(", "."), ("LL", "LR", "RL", "RR")),
        (("Go",), ("",)),
        (("a", "b", "c"), ("L", "RL", "RR")),
    ]


@pytest.mark.parametrize("parse", ["( a b", "a b )", "( a ) ( b )", "( )", "", "( " * 999 + "a" + " )" * 999])
def test_a_broken_binary_parse_is_refused(write, parse):
    with pytest.raises(InputError, match="line 1: sentence1_binary_parse is not one tree"):
        read_parses([write(json.dumps({"sentence1_binary_parse": parse}))])
