from collections import Counter

import numpy as np
import pytest

from claimgraph import InputError, lab
from claimgraph.studies.coreference.mentions import read_documents
from claimgraph.studies.coreference.selection import anaphors, baselines_right, heads_right
from claimgraph.studies.coreference.windows import windows
from claimgraph.studies.treebank import read_treebank


@pytest.fixture
def document(treebank):
    return next(read_documents(read_treebank(treebank), "treebank"))


def test_the_baselines_pick_as_worked_out_by_hand(document):
    found = [(one.mention.word.form, one.mention.kind, *baselines_right(one)) for one in anaphors(document.mentions)]
    assert found == [
        ("He", "pronoun", False, False, False),
        ("it", "pronoun", False, False, False),
        ("his", "pronoun", False, False, True),  # "it" is nearer, and of another gender.
        ("wheel", "nominal", False, True, True),
        ("its", "pronoun", True, False, True),
        ("Her", "pronoun", False, False, False),
        ("miller", "nominal", False, True, True),
        ("Venn", "proper", False, True, True),
        ("him", "pronoun", False, False, False),
        ("museum", "nominal", False, True, True),
    ]


def test_a_head_chooses_among_earlier_mentions_or_all_other_words(tiny, document):
    (window,) = windows(document, 0, tiny.tokenise, 512, Counter())
    anaphor, words = next(anaphors(window.mentions)), window.input.words
    maps = np.zeros((1, 3, len(words), len(words)), np.float32)
    row = maps[0, :, words.index("He")]
    row[:, [0, -1, words.index("He")]] = 0.2
    row[:, words.index("miller")] = 0.1
    row[1, words.index("built")] = row[2, words.index("wheel")] = 0.15
    assert heads_right(anaphor, maps)[:, 0].tolist() == [[True, True, False], [True, False, False]]


@pytest.mark.parametrize(("length", "count", "dropped"), [(128, 3, 0), (70, 5, 0), (52, 2, 3)])
def test_windows_hold_whole_sentences_and_keep_mentions_on_their_words(tiny, document, length, count, dropped):
    left_out = Counter()
    found = list(windows(document, 0, tiny.tokenise, length, left_out))
    assert (len(found), left_out["too_long"]) == (count, dropped)
    for window in found:
        assert len(window.input.ids) <= length
        assert window.input.words[-2] == "."
        assert [window.input.words[one.head] for one in window.mentions] == [one.word.form for one in window.mentions]


def test_the_study_counts_mentions_by_kind_and_leaves_out_singletons(tiny_folder, treebank, conll):
    lines = treebank.read_text().splitlines()
    study = lab.coreference(conll(*lines, *lines, "1 Go 0 root Entity=(9)"), model=tiny_folder, max_tokens=512)
    assert (study.documents, study.singletons) == (2, 1)
    assert study.mentions == {"all": 20, "pronoun": 12, "proper": 2, "nominal": 6}
    assert study.baselines["sieves"] == {"all": 0.6, "pronoun": 1 / 3, "proper": 1, "nominal": 1}
    best = study.best["mentions"]
    assert best["accuracy"]["all"] == study.head_accuracy["mentions"]["all"].max() >= best["held_out"]["all"]


def test_a_treebank_without_coreference_is_refused(tiny_folder, conll):
    with pytest.raises(InputError, match=r"bank\.conllu has no mention with an antecedent"):
        lab.coreference(conll("1 Go 0 root"), model=tiny_folder)
