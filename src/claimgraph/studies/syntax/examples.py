"""Which heads are drawn, and on which sentences. A sentence is chosen before any head's answer on it is known."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimgraph.studies.defaults import Pooling
from claimgraph.studies.diagrams import Diagram, cropped
from claimgraph.studies.heads import head_index, head_names
from claimgraph.studies.model import Model
from claimgraph.studies.syntax.parsing import ALL, DIRECTIONS, POSSESSIVES, speakers
from claimgraph.studies.syntax.sentences import Parsed

_FORWARD, _BACKWARD = DIRECTIONS
_PUBLISHED = {  # Each head's relation, by its Stanford and its Universal label, with the direction.
    "8-11": {"det": _FORWARD},
    "8-10": {"dobj": _FORWARD, "obj": _FORWARD},
    "7-6": dict.fromkeys(POSSESSIVES, _FORWARD),
    "9-6": {"pobj": _BACKWARD, "case": _FORWARD},
}
_PUBLISHED_POOR = ["5-11", "12-6"]
_WITHOUT_SPECIAL_TOKENS = "9-6"
_BEST = 4
_WORDS = range(8, 17)
_MOST_WORDS = 40
_PLAIN = re.compile(r"\w{1,8}|[.,]|['’]s")


def head_diagrams(
    model: Model,
    sentences: Sequence[Parsed],
    relations: Mapping[str, Mapping[str, Any]],
    overall: NDArray[np.float64],
    pooling: Pooling,
) -> dict[str, list[Diagram]]:
    """The "published" heads if it is BERT-base, the "best" ones that were found, and "poor" ones."""
    short = [sentence for sentence in sentences if sentence.reported and len(sentence.words) <= _MOST_WORDS]
    counts = Counter(word.relation for sentence in short for word in sentence.words)

    def diagram(relation: str | None, head: str, direction: str = _FORWARD, *, special: bool = True) -> Diagram:
        sentence = max(short, key=lambda sentence: _fitness(sentence, relation))
        return _diagram(model, sentence, relation, head, direction, pooling, special=special)

    gains = sorted(
        (relations.keys() - {ALL}) & counts.keys(),
        key=lambda name: ((relations[name]["baseline"] - relations[name]["accuracy"]) * relations[name]["count"], name),
    )
    names = head_names(model.layers, model.heads)
    worst = [names[place] for place in np.argsort(overall.max(0).ravel(), kind="stable")[:2]]
    published = {head: max(labels, key=lambda label: counts[label]) for head, labels in _PUBLISHED.items()}
    groups = {
        "published": [
            diagram(name, head, _PUBLISHED[head][name], special=head != _WITHOUT_SPECIAL_TOKENS)
            for head, name in published.items()
            if model.is_bert_base and counts[name]
        ],
        "best": [
            diagram(name, relations[name]["head"], relations[name]["direction"], special=False)
            for name in gains[:_BEST]
        ],
        "poor": [diagram(None, head) for head in (_PUBLISHED_POOR if model.is_bert_base else worst) if short],
    }
    return {name: diagrams for name, diagrams in groups.items() if diagrams}


def _fitness(sentence: Parsed, relation: str | None) -> tuple[int, ...]:
    """It has the relation, is a short and whole sentence, and has the relation where an offset would not do."""
    words = sentence.words
    gaps = [abs(word.head - place) for place, word in enumerate(words, 1) if word.relation == relation]
    is_plain = words[-1].form == "." and all(_PLAIN.fullmatch(word.form) for word in words)
    return bool(gaps), len(words) in _WORDS, is_plain, min(2, sum(gap > 1 for gap in gaps))


def _diagram(
    model: Model, sentence: Parsed, relation: str | None, head: str, direction: str, pooling: Pooling, *, special: bool
) -> Diagram:
    item, asked = sentence.input, speakers(sentence.words)
    weights = item.word_maps(model.maps_of(item), pooling)[head_index(head, model.layers, model.heads)]
    arcs = [(asked[place] + 1, word.head) for place, word in enumerate(sentence.words) if word.relation == relation]
    first = int(not special)
    kept = range(first, len(weights) - first)
    dependents, heads = ({arc[end] - first for arc in arcs if arc[1]} for end in (0, 1))
    sources, targets = (dependents, heads) if direction == _FORWARD else (heads, dependents)
    title = f"Head {head}: {relation}" if relation else f"Head {head}"
    return Diagram(title, [item.words[place] for place in kept], cropped(weights, kept), sources, targets)
