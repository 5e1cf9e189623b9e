"""How a passage is stored in OpenSearch. Words are analysed here, so that both kinds of index hold the same terms."""

from typing import Any

from claimgraph.core.files import digest
from claimgraph.index.stores.layout import DATA, FILE, FORMAT_VERSION, ID, OPENS, TITLE, WORDS, Entry
from claimgraph.index.stores.protocol import ANY_ENDING
from claimgraph.text.terms import ANALYZER

WRITE = "write"
ORDER = "order"

_LONGEST_KEY = 2000

MAPPINGS = {
    "_meta": {"claimgraph": {"format": FORMAT_VERSION}},
    "_source": {"includes": [FILE, DATA]},
    "dynamic": "strict",
    "properties": {
        **{name: {"type": "keyword"} for name in (ID, FILE, TITLE, WRITE)},
        WORDS: {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
        OPENS: {"type": "boolean"},
        ORDER: {"type": "long", "index": False},
        DATA: {"type": "keyword", "index": False, "doc_values": False},
    },
}


def to_source(entry: Entry, write: str, order: int) -> dict[str, Any]:
    """`write` names the command that added it. `order` breaks ties in a search."""
    return {
        ID: list(map(key, entry.ids)),
        FILE: entry.file,
        TITLE: list(map(key, entry.titles)),
        WORDS: " ".join(ANALYZER.analyze(entry.words)),
        OPENS: entry.opens,
        WRITE: write,
        ORDER: order,
        DATA: entry.data.decode("utf-8", "replace"),
    }


def key(value: str) -> str:
    """Lucene refuses a very long term."""
    return value if len(value) <= _LONGEST_KEY else digest([value])


def term(field: str, value: str | bool) -> dict[str, Any]:
    if field == WORDS and str(value).endswith(ANY_ENDING):
        return {"prefix": {field: {"value": str(value)[:-1], "rewrite": "top_terms_16"}}}
    return {"term": {field: key(value) if isinstance(value, str) and field != FILE else value}}
