import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import MILL

from claimgraph import Checker, InputError
from claimgraph.core.records import Document, Sentence
from claimgraph.corpus import Corpus
from claimgraph.evidence.search.mentions import find_mentions, passes_title_filter
from claimgraph.evidence.search.retriever import Retriever
from claimgraph.index.stores.embedded import EmbeddedStore
from claimgraph.index.stores.passages import split_passages
from claimgraph.readers.builder import text_document
from claimgraph.text.terms import terms, title_stems

PAGES = {
    "Venn mill": MILL,
    "Orbit: The Return (2004 film)": "It is a film by Zoë Brandt. It cost £4,960,000.",
    "Zoë Brandt": "She is a Danish director.",
    "Orbit": "An orbit is the path of a body round another.",
}
FILLER = {f"Garden {number}": f"Bed {number} holds leeks and a film of frost." for number in range(30)}


def store_of(pages, *, titled=True):
    return EmbeddedStore.in_memory(text_document(text, id=title, title=title * titled) for title, text in pages.items())


def checker_of(*stores):
    return Checker(corpus=Corpus(stores))


@pytest.fixture(scope="module", params=[PAGES, PAGES | FILLER], ids=["small", "large"])
def checker(request):
    return checker_of(store_of(request.param))


@pytest.mark.parametrize("query", ["Venn's mill", "mill AND", 'mill "x', "-mill", "title:mill^ (", "MILLS"])
def test_a_query_has_no_syntax(checker, query):
    assert checker.search(query)[0].document == "Venn mill"


@pytest.mark.parametrize("query", ["Orbit: The Return (2004)", "it cost 4960000"])
def test_titles_and_numbers_are_matched_however_they_are_punctuated(checker, query):
    assert checker.search(query)[0].document == "Orbit: The Return (2004 film)"


@pytest.mark.parametrize("query", ["Zoe Brandt", "Zoe\u0308 Brandt", "ZOË BRANDT"])
def test_accents_are_folded(checker, query):
    assert checker.search(query)[0].document == "Zoë Brandt"


@pytest.mark.parametrize("query", ["zzqv blorft", "the of and", "", "?!"])
def test_unknown_words_find_nothing(checker, query):
    assert checker.search(query, k=50) == []


def test_a_short_list_is_not_filled_up(checker):
    assert {item.document for item in checker.search("Venn mill", k=50)} == {"Venn mill"}
    assert len(checker.search("Venn mill", k=2)) == 2
    with pytest.raises(InputError, match="1 or more"):
        checker.search("Venn mill", k=0)


@given(query=st.text(st.characters(), max_size=40))
@settings(max_examples=100, derandomize=True, deadline=None)
def test_any_query_gives_distinct_sentences_in_order(checker, query):
    found = checker.search(f"{query} film", k=8)
    relevances = [item.relevance for item in found]
    assert relevances == sorted(relevances, reverse=True)
    assert all(0 <= relevance <= 1 for relevance in relevances)
    assert len({(item.document, item.sentence) for item in found}) == len(found)


@pytest.mark.parametrize(
    ("title", "passes"),
    [("Soul Food (film)", True), ("Soul food", True), ("Fox", True), ("Fox 2000 Pictures", False), ("(film)", False)],
)
def test_a_title_passes_only_if_the_claim_holds_all_its_stems(title, passes):
    assert passes_title_filter(title, frozenset(title_stems("Soul Food was released by Fox"))) is passes


def test_mentions_are_the_spans_that_are_titles():
    store = store_of({**PAGES, "U.S. Mint": "It makes coins.", "The": "It is an article."})
    mentions = find_mentions("The US Mint paid for Orbit: The Return.", [store])
    assert {m.text: m.nested for m in mentions if m.text != "The"} == {
        "US Mint": False,
        "Orbit: The Return": False,
        "Orbit": True,
    }


@pytest.mark.parametrize("titled", [True, False])
def test_the_page_about_the_subject_is_found_though_many_pages_match_better(titled):
    pages = {f"Review {n}": f"A critic said Salt Roads is a long novel, a novel of {n} parts." for n in range(40)}
    pages["Salt Roads"] = "Salt Roads is a book by Mara Holt. " + "The plot winds through many ports and years. " * 30
    store, claim = store_of(pages, titled=titled), "Salt Roads is a novel."
    assert "Salt Roads" not in {hit.passage.document for hit in store.search(terms(claim), 30)}
    assert "Salt Roads" in {candidate.passage.document for candidate in Retriever([store]).retrieve(claim)}


@pytest.mark.parametrize(
    ("title", "text"), [("Hearth", "It is a cable channel."), ("scan 7", "Notes follow. Hearth is a cable channel.")]
)
def test_the_second_hop_reaches_what_the_best_sentence_names(title, text):
    pages = {**FILLER, "Supper with Ada": "It first aired on Hearth.", title: text}
    found = checker_of(store_of(pages)).search("Supper with Ada was only available on DVD")
    assert [item.document for item in found] == ["Supper with Ada", title]
    assert found[1].text.endswith("is a cable channel.")


def test_a_poor_match_in_one_store_does_not_outrank_a_good_one_in_another():
    poor, good = store_of({**FILLER, "Gate": "The gate opened."}), store_of(PAGES)
    assert checker_of(poor, good).search("The Venn mill opened in 1902.")[0].text == "The Venn mill opened in 1902."


def test_a_pronoun_keeps_its_subject_across_the_end_of_a_passage():
    for padding in range(95, 125):
        text = "Leeks like a rich, deep soil. " * padding + MILL + " Beans climb up tall canes." * 112
        assert Checker().search("Venn mill closed", text)[0].text == "It closed in 1950."


@given(lengths=st.lists(st.integers(1, 1000), max_size=40))
@settings(max_examples=100, derandomize=True)
def test_passages_hold_each_sentence_once_and_in_order(lengths):
    sentences = tuple(Sentence(number, "x" * length, 0, length) for number, length in enumerate(lengths))
    passages = list(split_passages(Document("id", "", "", sentences)))
    assert tuple(sentence for passage in passages for sentence in passage.sentences) == sentences
    assert [not passage.before for passage in passages] == [number == 0 for number in range(len(passages))]
    assert all(sum(len(sentence.text) for sentence in passage.sentences) < 4000 for passage in passages)
