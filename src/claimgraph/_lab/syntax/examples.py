"""Which heads are drawn, and on which sentences. A sentence is chosen before any head's answer on it is known."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from claimgraph._lab.defaults import Pooling
from claimgraph._lab.diagrams import Diagram, cropped
from claimgraph._lab.heads import head_index, head_names
from claimgraph._lab.model import Model
from claimgraph._lab.syntax.parsing import ALL, DIRECTIONS, POSSESSIVES, speakers
from claimgraph._lab.syntax.sentences import Parsed

_FORWARD, _BACKWARD = DIRECTIONS
_PUBLISHED = [
    (("det",), "8-11", _FORWARD),
    (("dobj", "obj"), "8-10", _FORWARD),
    (POSSESSIVES, "7-6", _FORWARD),
    (("pobj",), "9-6", _BACKWARD),
    (("case",), "9-6", _FORWARD),
]
_PUBLISHED_POOR = ["5-11", "12-6"]
_WITHOUT_SPECIAL_TOKENS = "9-6"
_BEST = 4
_WORDS = range(8, 17)
_MOST_WORDS = 40
_MOST_LETTERS = 8


def head_diagrams(
    model: Model,
    sentences: Sequence[Parsed],
    relations: Mapping[str, Mapping[str, Any]],
    overall: NDArray[np.float64],
    pooling: Pooling,
) -> dict[str, list[Diagram]]:
    """The "published" heads if it is BERT-base, the "best" ones that were found, and "poor" ones."""
    short = [sentence for sentence in sentences if sentence.reported and len(sentence.words) <= _MOST_WORDS]
    present = {word.relation for sentence in short for word in sentence.words}

    def diagram(relation: str | None, head: str, direction: str = _FORWARD) -> Diagram:
        sentence = max(short, key=lambda sentence: _fitness(sentence, relation))
        return _diagram(model, sentence, relation, head, direction, pooling)

    gains = sorted(
        (relations.keys() - {ALL}) & present,
        key=lambda name: ((relations[name]["baseline"] - relations[name]["accuracy"]) * relations[name]["count"], name),
    )
    names = head_names(model.layers, model.heads)
    worst = [names[place] for place in np.argsort(overall.max(0).ravel(), kind="stable")[:2]]
    published = [(name, head, way) for labels, head, way in _PUBLISHED for name in labels if name in present]
    groups = {
        "published": [diagram(*choice) for choice in published[:_BEST] if model.is_bert_base],
        "best": [diagram(name, relations[name]["head"], relations[name]["direction"]) for name in gains[:_BEST]],
        "poor": [diagram(None, head) for head in (_PUBLISHED_POOR if model.is_bert_base else worst) if short],
    }
    return {name: diagrams for name, diagrams in groups.items() if diagrams}


def _fitness(sentence: Parsed, relation: str | None) -> tuple[int, ...]:
    """It has the relation, is a short and whole sentence, and has the relation where an offset would not do."""
    words = sentence.words
    gaps = [abs(word.head - place) for place, word in enumerate(words, 1) if word.relation == relation]
    is_plain = words[-1].form == "." and all(len(word.form) <= _MOST_LETTERS for word in words)
    return bool(gaps), len(words) in _WORDS, is_plain, min(2, sum(gap > 1 for gap in gaps))


def _diagram(
    model: Model, sentence: Parsed, relation: str | None, head: str, direction: str, pooling: Pooling
) -> Diagram:
    item, asked = sentence.input, speakers(sentence.words)
    weights = item.word_maps(model.maps_of(item), pooling)[head_index(head, model.layers, model.heads)]
    arcs = [(asked[place] + 1, word.head) for place, word in enumerate(sentence.words) if word.relation == relation]
    first = int(model.is_bert_base and head == _WITHOUT_SPECIAL_TOKENS)
    kept = range(first, len(weights) - first)
    dependents, heads = ({arc[end] - first for arc in arcs if arc[1]} for end in (0, 1))
    sources, targets = (dependents, heads) if direction == _FORWARD else (heads, dependents)
    title = f"Head {head}: {relation}" if relation else f"Head {head}"
    return Diagram(title, [item.words[place] for place in kept], cropped(weights, kept), sources, targets)
