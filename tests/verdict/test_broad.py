"""The broad reading of a whole text's claims, on the real models."""

import random

import pytest

from claimgraph import Checker, Settings
from claimgraph.evidence.cases import find_cases
from claimgraph.index.sources import text_store
from claimgraph.verdict.broad.gathering import gathered

pytestmark = pytest.mark.models

PARK = (
    "Quenby park covers a hill above the town. Its gates shut at dusk. A pond lies at its foot. "
    "Herons nest on the pond's island. The bandstand was built by a brewer. Dogs must be kept on a lead. "
    "A kiosk sells tea in summer. The rose garden is tended by volunteers."
)
SPREAD = "Quenby park has a bandstand, a rose garden and a pond where herons nest."


def case_of(claim, evidence):
    checker = Checker()
    return find_cases([checker._job(claim, [text_store(evidence)])], checker.load().ranker, checker.settings)[0]


@pytest.fixture
def passes(monkeypatch):
    """The premises that the NLI model is given."""
    encoder, seen = Checker()._load().verifier.cascade.encoder, []
    read = encoder.read

    def counted(pairs, **options):
        seen.extend(premise for _, premise in pairs)
        return read(pairs, **options)

    monkeypatch.setattr(encoder, "read", counted)
    return seen


def test_a_claim_from_many_sentences_takes_one_pass_and_cites_them(checker, passes):
    (claim,) = checker.check(SPREAD, PARK).claims
    assert (claim.label, len(passes)) == ("SUPPORTS", 1)
    assert {3, 4, 7} <= {item.sentence for item in claim.evidence if item.weight}
    assert sum(item.weight for item in claim.evidence) == pytest.approx(1)


def test_an_invented_detail_loses_the_support(checker):
    (claim,) = checker.check(SPREAD.replace("a bandstand,", "a bandstand, a miniature railway,"), PARK).claims
    assert claim.label == "NOT ENOUGH INFO"
    assert sum(claim.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize("seed", range(3))
def test_gathering_keeps_its_bounds(seed):
    draw, words = random.Random(seed), PARK.replace(".", "").lower().split()
    sentences = [f"The {' '.join(draw.choices(words, k=draw.choice([4, 60])))}." for _ in range(9)]
    case = case_of(SPREAD, [" ".join(sentences)])
    chosen = gathered(case)
    assert chosen[0] == case.candidates[0]
    assert len({candidate.key for candidate in chosen}) == len(chosen) <= 5
    assert sum(len(candidate.sentence.text) for candidate in chosen) <= 1100


@pytest.mark.parametrize(
    ("verifier", "evidence"),
    [("graph-head", [PARK, *(f"Shed {n} holds a mower." for n in range(60))]), ("nli", [PARK])],
)
def test_a_searched_corpus_or_another_verifier_is_read_as_in_verify(verifier, evidence):
    checker, text = Checker(settings=Settings(verifier=verifier)), "Herons nest on the pond's island."
    (claim,) = checker.check(text, evidence).claims
    assert claim.probabilities == pytest.approx(checker.verify(text, evidence).probabilities, abs=1e-3)


def test_sentences_do_not_sway_each_other(checker):
    texts = [SPREAD, "Dogs may run free in Quenby park.", "Quenby park has a zoo."]
    together = checker.check("\n\n".join(texts), PARK).claims
    assert [claim.label for claim in together] == [checker.check(text, PARK).claims[0].label for text in texts]
    assert len({claim.label for claim in together}) > 1
