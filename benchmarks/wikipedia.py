"""Wikipedia retrieval without Wikipedia: page recall on a local index, and agreement with recorded replies."""

import argparse
import gzip
import json
import os
import sys
import tempfile
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import httpx2

from claimgraph import Index, UnavailableError
from claimgraph.evaluation.analysis import intervals
from claimgraph.evaluation.fever import parse_gold
from claimgraph.text.terms import terms
from claimgraph.wikipedia.access import Access
from claimgraph.wikipedia.choice import PAGES, SEARCHES, WHOLE_ARTICLES, find_pages, worth_reading
from claimgraph.wikipedia.documents import page_document
from claimgraph.wikipedia.queries import TITLES_PER_MENTION, Queries
from claimgraph.wikipedia.replies import Hit, Page

sys.path.append(str(Path(__file__).parents[1] / "tests/wikipedia"))
from stand_in import Answer, StandIn

EVERY_MENTION = 1000
# Fields that the client never reads, and the stand-in never writes.
UNREAD = """
    canonicalurl contentmodel editurl fullurl length pagelanguage pagelanguagedir pagelanguagehtmlcode parentid
    searchinfo touched
"""


def fever_id(title: str) -> str:
    escaped = title.replace(" ", "_").replace("(", "-LRB-").replace(")", "-RRB-").replace(":", "-COLON-")
    return unicodedata.normalize("NFD", escaped)


class LocalSite:
    """An index of FEVER pages in the site's place. A search wants every word, and ranks by BM25. Nothing redirects."""

    def __init__(self, index: Index) -> None:
        self._store = index._store
        self._hits: dict[str, list[Hit]] = {}
        self.searches = 0

    def search(self, words: str) -> list[Hit]:
        self.searches += 1
        if words not in self._hits:
            hits = self._store.search([], TITLES_PER_MENTION, required=terms(words))
            self._hits[words] = [Hit(hit.passage.title) for hit in hits]
        return self._hits[words]

    def look_up(self, titles: Sequence[str]) -> dict[str, Page]:
        normal = {title: title[0].upper() + title[1:] for title in titles}
        return {title: Page(name, 0) for title, name in normal.items() if self._store.document(fever_id(name))}

    def lead(self, page: Page) -> str:
        passages = self._store.document(fever_id(page.title))
        return " ".join(sentence.text for passage in passages for sentence in passage.sentences)


def retrieve(claim: str, site: LocalSite) -> dict[str, tuple[list[Page], int]]:
    """By method, the pages found and the searches spent."""

    def run(searches: int) -> tuple[list[Page], int]:
        site.searches = 0
        return find_pages(claim, site, searches), site.searches

    pages, searches = run(SEARCHES)
    pages = pages[:PAGES]
    whole = worth_reading(claim, {page: site.lead(page) for page in pages}) if len(pages) > WHOLE_ARTICLES else pages
    return {
        "look_up_only": run(0),
        "every_mention_searched": run(EVERY_MENTION),
        "shipped": (pages, searches),
        "shipped_read_whole": (whole, searches),
    }


def recall(options: argparse.Namespace) -> dict[str, object]:
    site = LocalSite(Index.open(options.index))
    rows = [json.loads(line) for line in options.claims.read_text(encoding="utf-8").split("\n") if line]
    rows = [row for row in rows if parse_gold(row).groups]
    found = [retrieve(row["claim"], site) for row in rows]
    golds = [[{page for page, _ in group} for group in parse_gold(row).groups] for row in rows]
    report: dict[str, object] = {"verifiable_claims": len(rows)}
    for method in found[0]:
        ids = [{fever_id(page.title) for page in results[method][0]} for results in found]
        covered = [any(pages >= group for group in groups) for groups, pages in zip(golds, ids, strict=True)]
        missed = [groups for groups, is_covered in zip(golds, covered, strict=True) if not is_covered]
        report[method] = {
            "page_recall": fmean(covered),
            "interval": intervals(lambda sample: {"recall": fmean(sample)}, covered)["recall"],
            "misses": len(missed),
            "misses_that_need_several_pages": sum(min(map(len, groups)) > 1 for groups in missed),
            "pages": fmean(map(len, ids)),
            "searches": fmean(results[method][1] for results in found),
        }
    counts = [(len(pages), searches) for pages, searches in (results["shipped"] for results in found)]
    report["requests"] = fmean(searches + 1 + min(pages, WHOLE_ARTICLES + 1) for pages, searches in counts)
    return report


def stand_in_agrees(parameters: dict[str, Any], reply: dict[str, Any]) -> bool:
    """Given the recorded pages and ranking, whether the stand-in makes the recorded reply of the recorded request."""
    query = reply["query"]
    with StandIn() as site:
        if "search" in query:
            titles = [hit["title"] for hit in query["search"]]
            site.rankings[parameters["srsearch"]] = titles + ["One more"] * ("continue" in reply)
        for page in query.get("pages", {}).values():
            if "missing" not in page:
                more = {"id": page["pageid"], "revision": revision(page), "disambiguation": "pageprops" in page}
                site.add(page["title"], page.get("extract", ""), **more)
        for move in query.get("redirects", ()):
            site.add(move["from"], id=parameters["pageids"], redirect=f"{move['to']}#{move.get('tofragment', '')}")
        return httpx2.get(site.url + site.path, params=parameters, trust_env=False).json() == without_unread(reply)


def client_agrees(parameters: dict[str, Any], reply: dict[str, Any]) -> bool:
    """Sent the recorded reply as it is, whether the client reads in it what it holds."""
    with StandIn() as site, tempfile.TemporaryDirectory() as os.environ["CLAIMGRAPH_CACHE"]:
        site.script = [Answer(reply)]
        queries = Queries(Access.parse(site.url, "", None), print)
        if "error" in reply:
            try:
                queries.search("anything")
            except UnavailableError as error:
                return reply["error"]["code"] in str(error)
            return False
        query = reply["query"]
        if "search" in query:
            titles = [hit["title"] for hit in query["search"]][:TITLES_PER_MENTION]
            return [hit.title for hit in queries.search(parameters["srsearch"])] == titles and len(site.requests) == 1
        (page,) = query["pages"].values()
        title = parameters.get("titles") or query.get("redirects", [{"from": "Missing"}])[0]["from"]
        expected = Page(page.get("title", ""), revision(page))
        if "extract" not in page:
            return queries.look_up([title]) == ({} if page.keys() & {"missing", "pageprops"} else {title: expected})
        document = page_document(queries.read([expected], whole=True)[expected])
        return (
            page["extract"].startswith(document.sentences[0].text)
            and document.source.endswith(f"oldid={expected.revision}" if expected.revision else title)
            and all(f"= {one.location} =" in page["extract"] for one in document.sentences if one.location)
            and not any("==" in one.text or "displaystyle" in one.text for one in document.sentences)
        )


def revision(page: dict[str, Any]) -> int:
    return page["revisions"][0]["revid"] if "revisions" in page else page.get("lastrevid", 0)


def without_unread(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: without_unread(item) for name, item in value.items() if name not in UNREAD.split()}
    return [without_unread(item) for item in value] if isinstance(value, list) else value


def agreement(options: argparse.Namespace) -> dict[str, object]:
    with gzip.open(options.replies, "rt", encoding="utf-8") as stream:
        rows = [(row["params"], row["reply"]) for row in map(json.loads, stream)]
    queries = [row for row in rows if row[0]["action"] == "query"]
    modelled = [row for row in queries if row[0].get("list", "search") == "search"]
    return {
        "recorded": len(rows),
        "stand_in": {"compared": len(modelled), "differs": [row[0] for row in modelled if not stand_in_agrees(*row)]},
        "client": {"compared": len(queries), "differs": [row[0] for row in queries if not client_agrees(*row)]},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("recall", help="page recall of the mentions, on an index of FEVER pages")
    command.add_argument("index", type=Path)
    command.add_argument("claims", type=Path)
    command.set_defaults(run=recall)
    command = commands.add_parser("replies", help="compare the stand-in and the client with recorded replies")
    command.add_argument("replies", type=Path, help="gzipped JSON Lines of `params` and `reply`, in format version 1")
    command.set_defaults(run=agreement)
    options = parser.parse_args()
    print(json.dumps(options.run(options), indent=2))


if __name__ == "__main__":
    main()
