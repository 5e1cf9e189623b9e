"""What every kind of index answers. test_adding.py runs on every kind too."""

import pickle
from pathlib import Path

import pytest
from support import mill_pages_and_claims, write_rows

from claimgraph import Checker, Index
from claimgraph.core.records import Box, Document, Row, Sentence
from claimgraph.readers.builder import text_document
from claimgraph.text.terms import terms, title_key, title_stems

PAGES = {
    "Venn mill": "The mill grinds wheat. Its wheel is oak.",
    "Orwell": "The river turns a wheel, a wheel and a wheel.",
    "Zoë's café": "It sells bread of wheat from 東京.",
}


@pytest.fixture
def store(any_index):
    any_index.add(write_rows(Path("a.jsonl"), [{"id": name, "title": name, "text": PAGES[name]} for name in PAGES]))
    return any_index.store


def key(title):
    return title_key(title_stems(title))


def found(store, words, limit=10, **options):
    return [hit.passage.document for hit in store.search(terms(words), limit, **options)]


def test_counts(store):
    assert (store.size(), store.count_documents()) == (3, 3)
    assert [store.frequency(term) for term in terms("wheels oak iron 東京 cafe")] == [2, 1, 0, 1, 1]
    assert store.known_titles([key("the Orwell"), key("Orwell"), key("mill Venn"), "*"]) == {"orwel", "mill venn"}
    assert store.known_titles([]) == set()


def test_searches(store):
    assert found(store, "wheel") == ["Orwell", "Venn mill"]
    assert found(store, "wheel", 1) == ["Orwell"]
    assert found(store, "wheel", 0) == found(store, "") == found(store, "iron") == []
    assert found(store, "wheel", required=["wheat"]) == ["Venn mill", "Zoë's café"]
    assert found(store, "iron", title=key("Orwell")) == ["Orwell"]
    assert store.search(['wheel OR "*"'], 10) == []


def test_passages_come_back_as_they_went_in(store):
    assert [passage.document for passage in store.passages()] == list(PAGES)
    (passage,) = store.document("Zoë's café")
    assert [sentence.text for sentence in passage.sentences] == [PAGES["Zoë's café"]]
    assert store.document("orwell") == []


def test_places_boxes_and_rows_come_back(store):
    row = Row(0, "People", "North", "in thousands", ("Town", "2023"), ("Venn", "410"), (0, 2))
    sentences = (
        Sentence(0, "It is plain.", 0, 12, "page 3", "page 3"),
        Sentence(1, "It runs on.", 13, 24, "Mill", "page 1", 1, "", (Box(1, 10, 900, 500, 920), Box(2, 10, 5, 90, 25))),
        Sentence(2, "I saw it.", 25, 34, location="00:01", speaker="Zoë"),
        Sentence(3, row.text, 35, 50, location="Slide 4", page=4, row=row),
    )
    with store.write() as writer:
        writer.add(Document("new", "", "new.pdf", sentences))
    (passage,) = store.document("new")
    assert repr(passage.sentences) == repr(sentences)


def test_a_write_shows_only_once_it_ends_well(store):
    stamp = store.stamp()
    with pytest.raises(KeyboardInterrupt), store.write() as writer:
        writer.remove("Orwell")
        for number in range(3000):  # More than one bulk request.
            writer.add(text_document("iron " * 200, id=str(number)))
        raise KeyboardInterrupt
    assert (store.size(), found(store, "iron"), store.stamp()) == (3, [], stamp)
    with store.write() as writer:
        writer.add(text_document("Iron rusts.", id="new"))
    assert (store.size(), found(store, "iron")) == (4, ["new"])
    assert store.stamp() != stamp


def test_a_copy_for_a_worker_answers_alike(store):
    assert pickle.loads(pickle.dumps(store)).passages() == store.passages()


def test_retrieval_finds_what_it_finds_in_the_embedded_index(any_index):
    pages, claims = mill_pages_and_claims(1100)
    reference = Index.open("reference", create=True)
    for index in (any_index, reference):
        index.add(write_rows(Path("pages.jsonl"), pages))
    assert len(any_index.store.passages()) == 1100
    for row in claims[::250]:
        ours, theirs = (Checker.from_index(index).search(row["claim"], k=3) for index in (any_index, reference))
        assert ours == theirs
        assert ours[0].document == f"Mill_{row['id'] // 3}"
