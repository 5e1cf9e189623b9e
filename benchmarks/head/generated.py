"""Made-up claims of the kinds that users' documents bring and Wikipedia's do not. Rules give their labels."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS

_PLACES = "Aldwick Brenn Calder Dunmore Elsby Farrow Garth Hexley Ingram Jessop Kelvin Lorne Marden Norcott Oakham Pell"
_GIVEN = "Ama Boris Celia Dev Edith Farid Greta Hugo Ines Kofi Lena Milos Nadia Omar Petra Ravi"
_FAMILY = "Abara Brandt Castell Doyle Eklund Fontaine Gould Hirsch Ibarra Jansen Kimura Lund Moreau Novak Osei Pryce"
_CITIES = "Bergen Cork Dresden Ghent Lyon Osaka Porto Quito Tampere Turin"


@dataclass(frozen=True)
class Fact:
    """Two ways to say one thing, which has one true value."""

    wording: str
    paraphrase: str
    draw: Callable[[random.Random], str]


def _number(low: int, high: int) -> Callable[[random.Random], str]:
    return lambda draw: f"{draw.randint(low, high):,}"


def _year(draw: random.Random) -> str:
    return str(draw.randint(1820, 2020))


def _one_of(words: str) -> Callable[[random.Random], str]:
    return lambda draw: draw.choice(words.split())


def _person(draw: random.Random) -> str:
    return f"{draw.choice(_GIVEN.split())} {draw.choice(_FAMILY.split())}"


def _site(draw: random.Random) -> str:
    kinds = "library brewery theatre clinic quarry foundry college airfield"
    return f"The {draw.choice(_PLACES.split())} {draw.choice(kinds.split())}"


def _firm(draw: random.Random) -> str:
    return draw.choice(_FAMILY.split()) + draw.choice(["", " Freight", " Labs", " Foods"])


def _product(draw: random.Random) -> str:
    return f"The {draw.choice(['Tern', 'Vega', 'Onyx', 'Puma'])} {draw.choice(['S1', 'S4', 'M7', 'Mini', 'Pro'])}"


def _common(draw: random.Random) -> str:
    which = draw.choice(["", "", "east ", "west ", "old ", "second "])
    return f"The {which}{draw.choice(['depot', 'nursery', 'warehouse', 'laboratory', 'hostel', 'workshop'])}"


_OF_PLACES = (
    Fact("opened in {}", "first opened its doors in {}", _year),
    Fact("has {} staff", "has a staff of {}", _number(12, 3000)),
    Fact("was designed by {}", "is the work of the architect {}", _person),
    Fact("cost ${} million to build", "was built for ${} million", _number(2, 90)),
    Fact("shut down in {}", "ceased to operate in {}", _year),
    Fact("is in {}", "is located in {}", _one_of(_CITIES)),
)
_OF_PEOPLE = (
    Fact("was born in {}", "has {} as a year of birth", _year),
    Fact("grew up in {}", "was raised in {}", _one_of(_CITIES)),
    Fact("has {} children", "is the parent of {} children", _number(2, 9)),
    Fact("took a degree in {}", "graduated in {}", _one_of("physics history nursing music economics")),
)
_OF_FIRMS = (
    Fact("was founded in {}", "was set up in {}", _year),
    Fact("has its head office in {}", "is headquartered in {}", _one_of(_CITIES)),
    Fact("runs {} branches", "operates {} branches", _number(3, 400)),
    Fact("is led by {}", "is headed by {}", _person),
)
_OF_PRODUCTS = (
    Fact("sells for ${}", "is priced at ${}", _number(40, 2000)),
    Fact("weighs {} grams", "has a weight of {} grams", _number(90, 900)),
    Fact("has a {}-month warranty", "is guaranteed for {} months", _number(6, 60)),
)
_KINDS = (
    (_site, ["It"], _OF_PLACES),
    (_common, ["It"], _OF_PLACES),
    (_person, ["She", "He"], _OF_PEOPLE),
    (_firm, ["It", "The company"], _OF_FIRMS),
    (_product, ["It"], _OF_PRODUCTS),
)


class Row(NamedTuple):
    """`stances` has a label for each text of the evidence. A conflict has no `label`."""

    claim: str
    evidence: list[str]
    label: str | None
    stances: list[str]


def generate(count: int, seed: int = 0) -> Iterator[Row]:
    draw = random.Random(seed)
    kinds = (
        _stated,
        _stated,
        _stated,
        _other_subject,
        _other_subject,
        _unstated,
        _other_year,
        _two_sources,
        _two_steps,
    )
    return (draw.choice(kinds)(draw) for _ in range(count))


class _Profile:
    """A text of up to three facts about one thing."""

    def __init__(self, draw: random.Random) -> None:
        self.draw = draw
        self.name, pronouns, facts = draw.choice(_KINDS)
        self.subject, pronoun = self.name(draw), draw.choice(pronouns)
        self.unsaid, *said = draw.sample(facts, draw.randint(2, min(4, len(facts))))
        values = [fact.draw(draw) for fact in said]
        self.text = " ".join(
            f"{pronoun if number else self.subject} {fact.wording.format(value)}."
            for number, (fact, value) in enumerate(zip(said, values, strict=True))
        )
        self.fact, self.value = draw.choice(list(zip(said, values, strict=True)))

    def say(self, subject: str, fact: Fact, value: str) -> str:
        return f"{subject} {self.draw.choice([fact.wording, fact.wording, fact.paraphrase]).format(value)}."

    def other(self, make: Callable[[random.Random], str], taken: str) -> str:
        """One that is not the same, nor a shorter form of it."""
        while True:
            ours, theirs = set((drawn := make(self.draw)).split()), set(taken.split())
            if not (ours <= theirs or theirs <= ours):
                return drawn

    def claim(self) -> tuple[str, str]:
        is_true = self.draw.random() < 0.45
        value = self.value if is_true else self.other(self.fact.draw, self.value)
        return self.say(self.subject, self.fact, value), SUPPORTS if is_true else REFUTES


def _stated(draw: random.Random) -> Row:
    profile = _Profile(draw)
    claim, label = profile.claim()
    if draw.random() < 0.7:
        return Row(claim, [profile.text], label, [label])
    neighbour = profile.say(profile.other(profile.name, profile.subject), profile.fact, profile.fact.draw(draw))
    return Row(claim, [profile.text, neighbour], label, [label, NOT_ENOUGH_INFO])


def _other_subject(draw: random.Random) -> Row:
    profile = _Profile(draw)
    value = profile.value if draw.random() < 0.3 else profile.fact.draw(draw)
    about = profile if draw.random() < 0.8 else _Profile(draw)
    fact, value = (profile.fact, value) if about is profile else (about.fact, about.value)
    claim = profile.say(profile.other(about.name, profile.subject), fact, value)
    return Row(claim, [profile.text], NOT_ENOUGH_INFO, [NOT_ENOUGH_INFO])


def _unstated(draw: random.Random) -> Row:
    profile = _Profile(draw)
    while profile.unsaid.draw is _year:  # One date bounds another.
        profile = _Profile(draw)
    claim = profile.say(profile.subject, profile.unsaid, profile.unsaid.draw(draw))
    return Row(claim, [profile.text], NOT_ENOUGH_INFO, [NOT_ENOUGH_INFO])


def _other_year(draw: random.Random) -> Row:
    subject, year = draw.choice([_site, _firm])(draw), draw.randint(1990, 2024)
    wording = draw.choice(
        ["had {} visitors in {}", "earned ${} in {}", "took {} orders in {}", "hired {} people in {}"]
    )
    first, second = draw.sample(range(20, 5000), 2)
    claim = f"{subject} {wording.format(first, year)}."
    other = f"{subject} {wording.format(second, year + draw.choice([-3, -1, 1, 2]))}."
    if draw.random() < 0.6:
        return Row(claim, [other], NOT_ENOUGH_INFO, [NOT_ENOUGH_INFO])
    return Row(claim, [claim, other], SUPPORTS, [SUPPORTS, NOT_ENOUGH_INFO])


def _two_sources(draw: random.Random) -> Row:
    profile = _Profile(draw)
    claim, label = profile.claim()
    if label == SUPPORTS and draw.random() < 0.8:
        rival = profile.say(profile.subject, profile.fact, profile.other(profile.fact.draw, profile.value))
        return Row(claim, [profile.text, rival], None, [SUPPORTS, REFUTES])
    return Row(claim, [profile.text, profile.say(profile.subject, profile.fact, profile.value)], label, [label, label])


def _two_steps(draw: random.Random) -> Row:
    site, person = _site(draw), _person(draw)
    true, false = draw.sample(["Danish", "Chilean", "Korean", "Ghanaian", "Polish"], 2)
    verb, job = draw.choice([("designed", "architect"), ("founded", "chemist"), ("bought", "banker")])
    evidence = [f"{site} was {verb} by {person}.", f"{person} is a {true} {job}."]
    said, label = (true, SUPPORTS) if draw.random() < 0.6 else (false, REFUTES)
    return Row(f"{site} was {verb} by a {said} {job}.", evidence, label, [])
