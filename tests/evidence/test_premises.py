"""What a model is given to read, with the lexical order in place of a ranker."""

import random
from dataclasses import replace

import pytest
from support import MILL

from claimgraph import Settings
from claimgraph.evidence.cases import Job, find_cases
from claimgraph.evidence.premises import document_premises, joint_premise
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.sources import text_store
from claimgraph.text.normalise import plain

FILLER = " ".join(f"Bed {n} of the garden is dug over every single autumn." for n in range(30))


class Lexical:
    def rank(self, claims, candidates):
        return [[replace(found, relevance=min(1, 2 * found.relevance)) for found in group] for group in candidates]


def case_of(claim, *texts, **settings):
    return find_cases([Job(claim, Retriever([text_store(texts)]))], Lexical(), Settings(**settings))[0]


def texts(case):
    return [premise.text for premise in document_premises(case)]


def test_a_short_document_is_read_whole_and_the_same_among_many_others():
    others = [f"Shed {n} holds a mower." for n in range(40)]
    assert texts(case_of("The Venn mill closed in 1950.", MILL)) == [MILL]
    assert texts(case_of("The Venn mill closed in 1950.", *others, MILL)) == [MILL]


def test_sentences_far_apart_are_joined_in_their_order_with_the_gap_shown():
    (text,) = texts(
        case_of(
            "Herons nest at Quenby pond, which froze in 1963.",
            f"Herons nest at Quenby pond. {FILLER} The pond froze in 1963.",
        )
    )
    assert text.startswith("Herons nest at Quenby pond.")
    assert text.endswith("The pond froze in 1963.")
    assert "…" in text


def test_a_sentence_from_the_middle_of_a_turn_keeps_its_speaker():
    (text,) = texts(case_of("Omar will sell the van.", f"Lena: Any news?\n\nOmar: {FILLER} I will sell the van."))
    assert text.rpartition("… ")[2].startswith("Omar: ")


def test_another_things_it_is_left_out_only_where_the_subject_has_its_own():
    both = f"{MILL} The Orwell bridge opened in 1982. It closed in 1990."
    assert "1990" not in texts(case_of("The Venn mill closed in 1990.", both))[0]
    assert "1990" in texts(case_of("The Venn mill closed before the Orwell bridge did, in 1990.", both))[0]
    assert "1990" in texts(case_of("A crossing closed in 1990.", both))[0]


def test_other_documents_are_joined_only_if_they_add_to_the_claim():
    first, second = "Salt Roads was written by Mara Holt.", "Mara Holt is a Welsh novelist."
    case = case_of("Salt Roads was written by a Welsh novelist.", first, second)
    assert joint_premise(case, document_premises(case)[0]).text == f"{first} {second}"
    case = case_of(first, first, second)
    assert joint_premise(case, document_premises(case)[0]) is None


def test_a_threshold_leaves_out_the_sentences_that_it_drops():
    assert texts(case_of("The Venn mill opened in 1902.", MILL, threshold=0.5)) == ["The Venn mill opened in 1902."]


@pytest.mark.parametrize("seed", range(20))
def test_a_premise_keeps_its_bounds_and_knows_where_each_sentence_is(seed):
    draw, words = random.Random(seed), ["mill", "pond", "it", "Zoë", "**old**", "sold", "Venn", "corn:", "they"]

    def sentence():
        return f"{draw.choice(['The', 'It', 'Ames:'])} {' '.join(draw.choices(words, k=draw.randint(2, 25)))} today."

    case = case_of(sentence(), *(" ".join(sentence() for _ in range(draw.randint(1, 60))) for _ in range(4)))
    for premise in document_premises(case):
        assert len(premise.documents) == 1
        assert [premise.text[a:b] for a, b in premise.spans] == [plain(own.sentence.text) for own in premise.sentences]
        assert len({own.key for own in premise.sentences}) == len(premise.sentences)
        assert sum(len(own.sentence.text.split()) for own in premise.sentences) <= 220
