"""What the tasks need to find in a sentence's tree, with the Penn Treebank's labels."""

from itertools import takewhile

from claimgraph.studies.layers.trees import Tree

_BE = {"be", "am", "is", "are", "was", "were", "been", "being", "'s", "'re", "'m", "’s", "’re", "’m"}


def main_verb(sentence: Tree) -> Tree | None:
    """The first verb of the main clause, which bears its tense."""
    phrase = _predicate(sentence)
    return _verb(phrase) if phrase else None


def subject_noun(sentence: Tree) -> Tree | None:
    if not _predicate(sentence):
        return None
    before = [child for child in takewhile(lambda child: child.label != "VP", sentence.children) if child.label == "NP"]
    subjects = [child for child in before if "SBJ" in child.functions or not child.functions]
    return _head_noun(subjects[-1]) if subjects else None


def object_noun(sentence: Tree) -> Tree | None:
    """Of two objects, the second is the direct one. What follows "be" is none."""
    phrase = _predicate(sentence)
    while phrase and (lower := _only(phrase, "VP")):
        phrase = lower
    if not phrase or not (verb := _verb(phrase)) or verb.word.lower() in _BE:
        return None
    objects = [child for child in phrase.children if child.label == "NP" and not child.functions]
    return _head_noun(objects[-1]) if objects else None


def top_constituents(sentence: Tree) -> str | None:
    """As "NP_VP_.". None unless it ends in a full stop or the like, and has no other punctuation at this level."""
    *inner, last = sentence.children or (sentence,)
    if not inner or last.label != "." or any(child.is_punctuation for child in inner):
        return None
    return "_".join(child.label for child in sentence.children)


def coordinated_clauses(sentence: Tree) -> tuple[Tree, list[str], Tree, list[str]] | None:
    """The first clause, the words that join the two, the second clause, and the closing mark."""
    labels = [child.label for child in sentence.children]
    if labels not in (["S", "CC", "S", "."], ["S", ",", "CC", "S", "."]):
        return None
    first, *joint, second, end = sentence.children
    return first, [word for part in joint for word in part.words], second, end.words


def _predicate(sentence: Tree) -> Tree | None:
    return _only(sentence, "VP") if sentence.label == "S" else None


def _only(phrase: Tree, label: str) -> Tree | None:
    found = [child for child in phrase.children if child.label == label]
    return found[0] if len(found) == 1 else None


def _verb(phrase: Tree) -> Tree | None:
    return next((child for child in phrase.children if child.label.startswith("VB")), None)


def _head_noun(phrase: Tree) -> Tree | None:
    """The last noun of the first plain noun phrase. None for a coordination, whose number is not its last noun's."""
    if any(child.label in ("CC", "CONJP") for child in phrase.children):
        return None
    if nouns := [child for child in phrase.children if child.label.startswith("NN")]:
        return nouns[-1]
    is_nested = phrase.children and phrase.children[0].label == "NP" and phrase.children[0].leaves[-1].label != "POS"
    return _head_noun(phrase.children[0]) if is_nested else None
