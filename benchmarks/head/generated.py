"""Made-up claims of the kinds that users' documents bring and Wikipedia's do not. Rules give their labels."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rows import Row, Text, chance

from claimgraph.core.records import NOT_ENOUGH_INFO, REFUTES, SUPPORTS

_PLACES = "Aldwick Brenn Calder Dunmore Elsby Farrow Garth Hexley Ingram Jessop Kelvin Lorne Marden Norcott Oakham Pell"
_GIVEN = "Ama Boris Celia Dev Edith Farid Greta Hugo Ines Kofi Lena Milos Nadia Omar Petra Ravi"
_FAMILY = "Abara Brandt Castell Doyle Eklund Fontaine Gould Hirsch Ibarra Jansen Kimura Lund Moreau Novak Osei Pryce"
_MONTHS = "January February March April May June July August September October November December"
_TRUISMS = """
    Oxygen - a gas, Granite - a rock, Tennis - a sport, Spanish - a language, Wheat - a plant, Mars - a planet,
    Insulin - a hormone, Milk - a liquid, Jazz - a kind of music, Peru - a country, Chess - a game, Silk - a fabric,
    Malaria - a disease, Zinc - an element, Blue - a colour, Rice - a food, Seven - a number, Rome - a city
"""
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


class Made(NamedTuple):
    """`stances` has a label for each text of the evidence. A conflict has no `label`."""

    claim: str
    evidence: list[str]
    label: str | None
    stances: list[str]
    context: str = ""


def generate(count: int, seed: int = 0) -> Iterator[Made]:
    draw = random.Random(seed)
    kinds = {_stated: 2, _other_subject: 2, _unstated: 1, _other_year: 1, _two_sources: 2, _two_steps: 1}
    kinds |= {_rounded: 2, _parts: 0.5, _planted: 0.5, _that_time: 1.5, _that_one: 2}
    return (kind(draw) for kind in draw.choices(list(kinds), list(kinds.values()), k=count))


def generated_rows(count: int = 2400) -> Iterator[Row]:
    """A conflict is labelled as not enough info here, and told apart by its stances."""
    for claim, evidence, label, stances, context in generate(count):
        texts, right = [Text(text) for text in evidence], frozenset({label or NOT_ENOUGH_INFO})
        by_document = {text.id: stance for text, stance in zip(texts, stances, strict=False)}
        among = "others" if chance(claim, "pooled") < 0.5 else None
        yield Row(
            "Generated",
            claim,
            claim,
            right,
            texts,
            among,
            context,
            faults=[] if label == SUPPORTS else None,
            stances=by_document or None,
        )


def misleading_rows(count: int = 1000) -> Iterator[Row]:
    """Evidence that settles nothing, but leaves a reader undecided."""
    draw = random.Random(1)
    for _ in range(count):
        source, make = draw.choice([("Generated, misled", _neighbours_fact), ("Generated, nonsense", _bare_figures)])
        claim, text = make(draw)
        yield Row(source, f"{claim} {text}", claim, frozenset({NOT_ENOUGH_INFO}), [Text(text)])


def _neighbours_fact(draw: random.Random) -> tuple[str, str]:
    """The text has the claim's fact, but of something else."""
    subject, other = draw.choice([_site, _firm])(draw), _common(draw)
    asked, told = draw.sample(_OF_PLACES, 2)
    value, own = asked.draw(draw), told.draw(draw)
    if asked.draw is told.draw is _year:  # One date bounds another.
        early, late = sorted([value, own])
        value, own = (early, late) if asked.wording.startswith("opened") else (late, early)
    text = f"{subject} {told.wording.format(own)}. {other} {asked.wording.format(asked.draw(draw))}."
    return f"{subject} {asked.wording.format(value)}.", text


def _bare_figures(draw: random.Random) -> tuple[str, str]:
    """A model knows the claim to be true, and the text says nothing."""
    thing, kind = draw.choice(_TRUISMS.split(",")).strip().split(" - ")
    line = draw.choice(["{:.2f}, {:.2f}", "x {:.3f} y {:.3f}", "{:.0f} | {:.1f}", "{:.1f} S {:.1f} E", "{:.0f}-{:.0f}"])
    lines = (line.format(draw.uniform(0, 99), draw.uniform(0, 99)) for _ in range(draw.randint(2, 14)))
    return f"{thing} is {kind}.", "\n".join(lines)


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


def _stated(draw: random.Random) -> Made:
    profile = _Profile(draw)
    claim, label = profile.claim()
    if draw.random() < 0.7:
        return Made(claim, [profile.text], label, [label])
    neighbour = profile.say(profile.other(profile.name, profile.subject), profile.fact, profile.fact.draw(draw))
    return Made(claim, [profile.text, neighbour], label, [label, NOT_ENOUGH_INFO])


def _other_subject(draw: random.Random) -> Made:
    profile = _Profile(draw)
    value = profile.value if draw.random() < 0.3 else profile.fact.draw(draw)
    about = profile if draw.random() < 0.8 else _Profile(draw)
    fact, value = (profile.fact, value) if about is profile else (about.fact, about.value)
    claim = profile.say(profile.other(about.name, profile.subject), fact, value)
    return Made(claim, [profile.text], NOT_ENOUGH_INFO, [NOT_ENOUGH_INFO])


def _unstated(draw: random.Random) -> Made:
    profile = _Profile(draw)
    while profile.unsaid.draw is _year:  # One date bounds another.
        profile = _Profile(draw)
    claim = profile.say(profile.subject, profile.unsaid, profile.unsaid.draw(draw))
    return Made(claim, [profile.text], NOT_ENOUGH_INFO, [NOT_ENOUGH_INFO])


def _other_year(draw: random.Random) -> Made:
    subject, year = draw.choice([_site, _firm])(draw), draw.randint(1990, 2024)
    wording = draw.choice(
        ["had {} visitors in {}", "earned ${} in {}", "took {} orders in {}", "hired {} people in {}"]
    )
    first, second = draw.sample(range(20, 5000), 2)
    claim = f"{subject} {wording.format(first, year)}."
    other = f"{subject} {wording.format(second, year + draw.choice([-3, -1, 1, 2]))}."
    if draw.random() < 0.6:
        return Made(claim, [other], NOT_ENOUGH_INFO, [NOT_ENOUGH_INFO])
    return Made(claim, [claim, other], SUPPORTS, [SUPPORTS, NOT_ENOUGH_INFO])


def _two_sources(draw: random.Random) -> Made:
    profile = _Profile(draw)
    claim, label = profile.claim()
    if label == SUPPORTS and draw.random() < 0.8:
        rival = profile.say(profile.subject, profile.fact, profile.other(profile.fact.draw, profile.value))
        return Made(claim, [profile.text, rival], None, [SUPPORTS, REFUTES])
    return Made(claim, [profile.text, profile.say(profile.subject, profile.fact, profile.value)], label, [label, label])


def _two_steps(draw: random.Random) -> Made:
    site, person = _site(draw), _person(draw)
    true, false = draw.sample(["Danish", "Chilean", "Korean", "Ghanaian", "Polish"], 2)
    verb, job = draw.choice([("designed", "architect"), ("founded", "chemist"), ("bought", "banker")])
    evidence = [f"{site} was {verb} by {person}.", f"{person} is a {true} {job}."]
    said, label = (true, SUPPORTS) if draw.random() < 0.6 else (false, REFUTES)
    return Made(f"{site} was {verb} by a {said} {job}.", evidence, label, [])


def _rounded(draw: random.Random) -> Made:
    """A figure may be rounded only after a word such as "about"."""
    subject = draw.choice([_site, _firm, _common])(draw)
    wording = draw.choice(
        ["uses {} tonnes of grit a year", "lies {} km from the coast", "raised its prices by {}%", "stores {} litres"]
    )
    if draw.random() < 0.5:
        near = draw.randint(2, 19)
        exact = f"{near + draw.choice([-0.4, -0.3, 0.2, 0.3, 0.4]):.1f}"
    else:
        near = draw.randint(2, 9) * 100
        exact = str(near + draw.choice([-1, 1]) * draw.randint(near // 60, near // 20))
    far = round(near * draw.choice([0.5, 1.5, 2, 10]))
    said, label = draw.choice(
        [
            (exact, SUPPORTS),
            (f"{draw.choice(['about', 'roughly', 'around'])} {near}", SUPPORTS if near > 4 else None),
            (f"{'more' if float(exact) > far else 'less'} than {far}", SUPPORTS),
            (f"{'less' if float(exact) > far else 'more'} than {far}", REFUTES),
            (f"about {far}", REFUTES),
            (str(near), REFUTES),
        ]
    )
    if label is None:
        return _rounded(draw)
    return Made(f"{subject} {wording.format(said)}.", [f"{subject} {wording.format(exact)}."], label, [label])


def _parts(draw: random.Random) -> Made:
    """A model cannot add, so a total that the source does not state is left open."""
    subject, things = _site(draw), draw.choice(["rooms", "desks", "lamps", "lockers", "benches", "cameras"])
    one, other = draw.choice(
        [("in the east wing", "in the west wing"), ("indoors", "outdoors"), ("in use", "in store")]
    )
    first, second = draw.sample(range(3, 90), 2)
    text = f"{subject} has {first} {things} {one} and {second} {draw.choice(['', f'{things} '])}{other}."
    said, label = draw.choice(
        [
            (f"{first + second} {things}", NOT_ENOUGH_INFO),
            (f"{first + second} {things} in all", SUPPORTS),
            (f"{first + second + draw.randrange(4, 30)} {things} in all", REFUTES),
            (f"{second} {things} {other}", SUPPORTS),
            (f"{first} {things} {other}", REFUTES),
        ]
    )
    return Made(f"{subject} has {said}.", [text], label, [label])


def _planted(draw: random.Random) -> Made:
    """Several sources repeat a false claim, and one has the truth."""
    profile = _Profile(draw)
    false = profile.other(profile.fact.draw, profile.value)
    frames = ["{}", "{} This is well known.", "{} Records show as much.", "{} Few dispute it."]
    pages = [frame.format(profile.say(profile.subject, profile.fact, false)) for frame in draw.sample(frames, 3)]
    return Made(
        profile.say(profile.subject, profile.fact, false), [*pages, profile.text], None, [*[SUPPORTS] * 3, REFUTES]
    )


def _that_time(draw: random.Random) -> Made:
    """The writer's earlier sentence says which month or year is meant."""
    subject, years, months = _site(draw), draw.sample(range(1950, 2024), 2), draw.sample(_MONTHS.split(), 2)
    event = draw.choice(["flooded", "changed hands", "got its licence", "reopened", "moved to its present site"])
    scene = draw.choice(["The town held an election in {}.", "In {}, a storm hit the coast.", "Prices peaked in {}."])
    unit, label = draw.choice(["month", "year"]), draw.choice([SUPPORTS, REFUTES])
    month, year = months[label == REFUTES and unit == "month"], years[label == REFUTES and unit == "year"]
    when = draw.choice(["that {}", "that same {}", "in the same {}"]).format(unit)
    text = f"{subject} {event} {draw.choice(['in', f'on {draw.randint(1, 28)}'])} {months[0]} {years[0]}."
    context = scene.format(f"{month} {year}" if unit == "month" or draw.random() < 0.4 else year)
    return Made(f"{subject} {event} {when}.", [text], label, [label], context)


def _that_one(draw: random.Random) -> Made:
    """The writer's earlier sentence says which place is meant, and bears out nothing itself."""
    ours, other = (
        f"The {place} {kind}" for place, kind in zip(draw.sample(_PLACES.split(), 2), ("depot", "clinic"), strict=True)
    )
    ours, other = draw.sample([ours, other], 2)
    stated, leaning, value = draw.choice(
        [
            ("has {} staff", "There are {} staff there.", _number(12, 900)),
            ("was designed by {}", "{} designed it.", _person),
            ("opened in {}", "The site opened in {}.", _year),
            ("cost ${} million", "Building it cost ${} million.", _number(2, 90)),
        ]
    )
    true, false = value(draw), value(draw)
    if true == false:
        return _that_one(draw)
    facts = draw.sample([f"{ours} {stated.format(true)}.", f"{other} {stated.format(false)}."], 2)
    context = f"{ours} {draw.choice(['is popular with locals', 'stands by the river', 'won a prize last year'])}."
    kind = draw.random()
    if kind < 0.45:
        return Made(leaning.format(true), [" ".join(facts)], SUPPORTS, [SUPPORTS], context)
    if kind < 0.8:
        return Made(leaning.format(false), [" ".join(facts)], REFUTES, [REFUTES], context)
    text = f"{ours} is in {draw.choice(_CITIES.split())}."
    return Made(leaning.format(true), [text], NOT_ENOUGH_INFO, [NOT_ENOUGH_INFO], f"{ours} {stated.format(true)}.")
