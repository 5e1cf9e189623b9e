"""Reads bracketed trees, as the Penn Treebank writes them, however they are broken into lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from claimgraph.core.errors import InputError
from claimgraph.readers.file import File

MAX_DEPTH = 200
_TOKEN = re.compile(r"[()]|[^\s()\ufeff\0\x1a]+")
_COMMENTS = ("#", "*x*")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}", "``": '"', "''": '"'}
_TOPS = ("", "ROOT", "TOP", "S1")


@dataclass(frozen=True)
class Tree:
    """A phrase with its `children`, or a part of speech with its `word`. "NP-SBJ-1" has the `functions` ("SBJ",)."""

    label: str
    children: tuple["Tree", ...] = ()
    word: str = ""
    functions: tuple[str, ...] = ()

    @property
    def leaves(self) -> list["Tree"]:
        return [leaf for child in self.children for leaf in child.leaves] if self.children else [self]

    @property
    def words(self) -> list[str]:
        return [leaf.word for leaf in self.leaves]

    @property
    def depth(self) -> int:
        """The labels on the longest way down."""
        return 1 + max((child.depth for child in self.children), default=0)

    @property
    def is_punctuation(self) -> bool:
        return not self.children and (self.label in ("-LRB-", "-RRB-", "HYPH", "NFP") or not self.label[0].isalpha())


def unescaped(word: str) -> str:
    return _ESCAPES.get(word, word).replace("\\/", "/").replace("\\*", "*")


def holds_trees(file: File) -> bool:
    """Whether it opens with a labelled bracket. A file of chunks may open with a bracket too, as a word."""
    lines = [line for line in file.head_text().splitlines() if not line.lstrip().startswith(_COMMENTS)]
    return bool(re.match(r"\s*\(\s*([A-Za-z][^\s()]*\s*)?\((?![ \t]+([BI]-\S+|O)\s*\n)", "\n".join(lines)))


def read_trees(file: File) -> Iterator[Tree]:
    """Each sentence's top phrase, without the ROOT round it and without traces."""
    stack: list[list[Tree | str]] = []
    opened = 0
    with file.open_text() as stream:
        for number, line in enumerate(stream, 1):
            if not stack and line.lstrip().startswith(_COMMENTS):
                continue
            place = f"{file.source}, line {number}"
            for token in _TOKEN.findall(line):
                if token == "(":
                    opened = opened if stack else number
                    stack.append([])
                elif not stack:
                    raise InputError(f"{place}: {token[:20]!r} stands outside any tree. Balance the brackets.")
                elif token != ")":
                    stack[-1].append(token)
                elif (tree := _closed(stack.pop(), place)) and stack:
                    stack[-1].append(tree)
                elif tree:
                    yield _without_top(tree)
                if len(stack) > MAX_DEPTH:
                    raise InputError(
                        f"{place}: a tree is over {MAX_DEPTH} levels deep. Close the one of line {opened}."
                    )
    if stack:
        raise InputError(f"{file.source}, line {opened}: this tree is never closed. Balance its brackets.")


def _closed(parts: list[Tree | str], place: str) -> Tree | None:
    """None if it holds only traces."""
    label, rest = (parts[0], parts[1:]) if parts and isinstance(parts[0], str) else ("", parts)
    children = tuple(part for part in rest if isinstance(part, Tree))
    if label and len(rest) == 1 and isinstance(rest[0], str):
        return None if label == "-NONE-" else Tree(label, word=unescaped(rest[0]))
    if len(children) < len(rest):
        raise InputError(f"{place}: a word has no bracket of its own. Write each with its tag, as in (NN mill).")
    name, *functions = re.split(r"(?<=.)[-=]", label)
    return Tree(name, children, functions=tuple(filter(str.isalpha, functions))) if children else None


def _without_top(tree: Tree) -> Tree:
    while tree.label in _TOPS and len(tree.children) == 1:
        tree = tree.children[0]
    return tree
