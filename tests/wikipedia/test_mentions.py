import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from wikipedia.stand_in import OPERATOR

from claimgraph.text.normalise import plain
from claimgraph.wikipedia.mentions import claim_mentions
from claimgraph.wikipedia.queries import askable, search_words


@pytest.mark.parametrize(
    ("claim", "first", "others"),
    [
        ("Soul Food was released by Fox.", "Soul Food", ["Fox", "Soul Food was released by Fox"]),
        ("Off the Wall gained acclaim.", "Off the Wall", ["acclaim"]),
        ("In the End is a song.", "In the End", ["song"]),
        ("In 1969, Neil Armstrong walked on the Moon.", "Neil Armstrong", ["Moon"]),
        ("Mary of Teck's son abdicated.", "Mary of Teck's son", ["Mary of Teck", "Teck"]),
        ("John R. Leonetti directed Dreamer (2005 film).", "John R. Leonetti", ["Dreamer (2005 film)", "Dreamer"]),
        ("There is a film called The Hurt Locker.", "The Hurt Locker", ["film"]),
        ("Honey bees communicate by dancing.", "Honey", ["Honey bees"]),
        ("1984 is a novel about the theory of relativity.", "1984", ["theory of relativity"]),
        ("Zoe\u0308 Saldaña stars in **Avatar**.", "Zoë Saldaña", ["Avatar"]),
    ],
)
def test_mentions(claim, first, others):
    mentions = claim_mentions(claim)
    assert mentions[0] == first
    assert set(others) <= set(mentions)


def test_pronouns_years_and_parts_of_a_name_are_not_mentions():
    assert not {"It", "1902", "Neil", "Armstrong"} & set(claim_mentions("It was opened in 1902 by Neil Armstrong."))


@pytest.mark.parametrize(
    ("mention", "words"),
    [
        ('intitle:"Venn mill"', "intitle Venn mill"),
        ("-Venn !mill Qui-Gon", "Venn mill Qui-Gon"),
        ("M*A*S*H? roam~2", "M A S H roam 2"),
        ("Salt AND Pepper || AT&T", "Salt and Pepper AT&T"),
        ('"?"', ""),
        ("mill " * 61, ""),
    ],
)
def test_search_operators_are_neutralised(mention, words):
    assert search_words(mention) == words


@settings(deadline=None)
@given(st.lists(st.sampled_from([*"Aé9 .,:'\"()|-!?*#\ud800", "The ", " of ", " is ", " OR ", "mill"])).map("".join))
def test_any_claim_gives_its_own_words_as_legal_queries(claim):
    mentions = claim_mentions(claim)
    assert all(mention and mention in plain(claim) for mention in mentions)
    assert not any(OPERATOR.search(search_words(mention)) for mention in mentions)
    assert not any("|" in title or "#" in title for title in askable(mentions))
