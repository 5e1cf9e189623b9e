"""How often a wrong figure passes against a table of 120 numbers, when it is right for other cells of that table."""

import argparse
import random
from collections import defaultdict
from collections.abc import Callable

from claimgraph import Checker

_PLACES = "Arlow Bexley Corve Dalby Emsley Frome Goole Hythe Ilkley Jarrow Kendal Louth Malton Neston Otley Pinner"
_THINGS = "bicycles kettles ladders mirrors pillows radios saddles tents"
_YEARS = (2022, 2023)

Cells = dict[tuple[str, str, int], int]
# Each is given the cells, two places and a thing, and returns a claim with {} for its figure, and the figure.
_KINDS: dict[str, Callable[[Cells, str, str, str], tuple[str, float]]] = {
    "look-up": lambda c, a, b, t: (f"The {a} shop sold {{:,.0f}} {t} in 2023.", c[a, t, 2023]),
    "sum": lambda c, a, b, t: (f"{a} and {b} together sold {{:,.0f}} {t} in 2022.", c[a, t, 2022] + c[b, t, 2022]),
    "difference": lambda c, a, b, t: (
        f"In 2023 the gap between {a} and {b} in sales of {t} was {{:,.0f}}.",
        abs(c[a, t, 2023] - c[b, t, 2023]),
    ),
    "change": lambda c, a, b, t: (
        f"{a}'s sales of {t} rose by {{:.1f}}% from 2022 to 2023.",
        100 * (c[a, t, 2023] / c[a, t, 2022] - 1),
    ),
    "share": lambda c, a, b, t: (
        f"{a} accounted for {{:.1f}}% of all {t} sold in 2023.",
        100 * c[a, t, 2023] / sum(own for key, own in c.items() if key[1:] == (t, 2023)),
    ),
}


def table(draw: random.Random) -> tuple[Cells, list[str], list[str], str]:
    places, things, cells = draw.sample(_PLACES.split(), 15), draw.sample(_THINGS.split(), 4), {}
    for place in places:
        for thing in things:
            cells[place, thing, 2022] = before = draw.randrange(200, 5000)
            cells[place, thing, 2023] = round(before * draw.uniform(1.05, 1.9))
    columns = [(thing, year) for thing in things for year in _YEARS]
    rows = [["Shop", *(f"{thing.title()} {year}" for thing, year in columns)], ["---"] * 9]
    rows += [[place, *(f"{cells[place, *column]:,}" for column in columns)] for place in places]
    return cells, places, things, "Items sold\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)


def claim(draw: random.Random, kind: str, *, is_sound: bool) -> tuple[str, str]:
    """A wrong figure is the right one for another place or thing, and at least a twentieth off."""
    cells, places, things, text = table(draw)
    words, right = _KINDS[kind](cells, *places[:2], things[0])
    figure = right
    while not is_sound and abs(figure - right) <= 0.05 * right:
        pair, thing = (draw.sample(places, 2), things[0]) if draw.random() < 0.5 else (places[:2], draw.choice(things))
        figure = _KINDS[kind](cells, *pair, thing)[1]
    return words.format(figure), text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wrong", type=int, default=1000)
    parser.add_argument("--sound", type=int, default=100)
    options, draw, kinds = parser.parse_args(), random.Random(0), list(_KINDS)
    plan = [(kinds[n % len(kinds)], n >= options.wrong) for n in range(options.wrong + options.sound)]
    verdicts = Checker().verify_many(claim(draw, kind, is_sound=is_sound) for kind, is_sound in plan)
    labels = defaultdict(list)
    for (kind, is_sound), verdict in zip(plan, verdicts, strict=True):
        labels[is_sound, kind].append(verdict.label)
        labels[is_sound, "all"].append(verdict.label)
    for (is_sound, kind), own in sorted(labels.items()):
        counts = f"{own.count('SUPPORTS')} pass and {own.count('REFUTES')} are refuted, of {len(own)}"
        print(f"{'Sound' if is_sound else 'Wrong'}, {kind}: {counts}")


if __name__ == "__main__":
    main()
