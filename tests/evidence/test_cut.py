from claimgraph.evidence.ranking.lexical import lexical_cut
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.sources import text_store


def test_copies_of_a_sentence_take_one_place_among_those_that_match_alike():
    claim, other = "The Venn mill is old.", "The Venn mill is not old at all, whatever the guides may say."
    found = Retriever([text_store([*[claim] * 8, other])]).retrieve(claim)
    assert [candidate.sentence.text for candidate in lexical_cut(claim, found, 12)] == [claim, other]
