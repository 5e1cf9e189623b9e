import pytest

from claimgraph import InputError
from claimgraph.studies.coreference.mentions import read_documents
from claimgraph.studies.treebank import read_treebank


def mentions(path):
    documents = read_documents(read_treebank(path), path.name)
    return [[(found.entity, found.text, found.word.form) for found in document.mentions] for document in documents]


def test_ranges_and_empty_nodes_are_not_words(conll):
    (sentence,) = read_treebank(conll("1-2 don't _ _", "1 do 3 aux", "2 n't 3 advmod", "3 row 0 root", "3.1 row _ _"))
    found = [(word.form, word.head, word.space_after) for word in sentence.words]
    assert found == [("do", 3, False), ("n't", 3, True), ("row", 0, True)]


def test_conll_x_and_words_with_spaces_or_a_hash_are_read(conll):
    path = conll(
        "1\tNew York\t_\tN\tNNP\t_\t0\tROOT", "2\t#\t_\tP\t#\t_\t1\tP\t1\tP", "", "", "1 Go _ V VB _ 0 ROOT _ _"
    )
    assert [[word.form for word in sentence.words] for sentence in read_treebank(path)] == [["New York", "#"], ["Go"]]


@pytest.mark.parametrize(
    ("row", "problem"),
    [
        ("2\trow\t1", "3 columns"),
        ("A sentence of plain words, not a row.", "8 columns"),
        ("2 row _ dep", "head is '_'"),
        ("2 row -1 dep", "head is '-1'"),
        ("2 row 3 dep", "head of word 2 is 3"),
        ("2 row 2 dep", "head of word 2 is 2"),
        ("1 row 0 root", "blank line between"),
        ("² row 1 dep", "the id is '²'"),
        ("2\t\t_\t_\t_\t_\t1\tdep\t_\t_", "empty"),
    ],
)
def test_a_malformed_line_is_named(conll, row, problem):
    with pytest.raises(InputError, match=rf"bank\.conllu, line 3: .*{problem}"):
        list(read_treebank(conll("# text = Go row", "1 Go 0 root", row)))


@pytest.mark.parametrize(("rows", "problem"), [([""], "is empty"), (["# newdoc"], "has no sentences")])
def test_a_file_without_sentences_is_refused(conll, rows, problem):
    with pytest.raises(InputError, match=problem):
        list(read_treebank(conll(*rows)))


def test_mentions_nest_and_take_the_word_that_points_outside_as_their_head(conll):
    first = ["1 ( 3 punct Entity=(e1-person-3", "2 Her 3 poss Entity=(e2-person-1)", "3 son 4 nsubj Entity=e1)|X=1"]
    rest = ["4 rows 0 root", "4.1 it _ _ Entity=(e3)", "", "# newdoc", "1 A 0 root Entity=(e1[1/2])"]
    assert mentions(conll(*first, *rest, "2 b 1 dep Entity=(e1[2/2])")) == [
        [("e2", "her", "Her"), ("e1", "( her son", "son")],
        [("e1", "a", "A")],
    ]


def test_marks_that_put_the_type_before_the_id_are_refused(conll):
    with pytest.raises(InputError, match=r"line 2: a mention ends with person-7\)"):
        mentions(conll("1 The 2 det Entity=(person-7", "2 miller 0 root Entity=person-7)"))


@pytest.mark.parametrize(("mark", "problem"), [("(7", "never ends"), ("7)", "none began"), ("7", "malformed")])
def test_an_unbalanced_mention_is_named(conll, mark, problem):
    with pytest.raises(InputError, match=f"line 2: .*{problem}"):
        mentions(conll("1 Go 0 root", f"2 row 1 dep Entity={mark}"))
