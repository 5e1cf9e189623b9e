"""Wikipedia retrieval without Wikipedia: page recall on a local index."""

import argparse
import json
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from claimgraph import Index
from claimgraph.evaluation.analysis import intervals
from claimgraph.evaluation.fever import parse_gold
from claimgraph.text.terms import terms
from claimgraph.wikipedia.choice import PAGES, SEARCHES, WHOLE_ARTICLES, find_pages, worth_reading
from claimgraph.wikipedia.queries import TITLES_PER_MENTION
from claimgraph.wikipedia.replies import Hit, Page

EVERY_MENTION = 1000


def fever_id(title: str) -> str:
    escaped = title.replace(" ", "_").replace("(", "-LRB-").replace(")", "-RRB-").replace(":", "-COLON-")
    return unicodedata.normalize("NFD", escaped)


class LocalSite:
    """An index of FEVER pages in the site's place. A search wants every word, and ranks by BM25. Nothing redirects."""

    def __init__(self, index: Index) -> None:
        self._store = index.store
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index", type=Path, help="an index of FEVER pages")
    parser.add_argument("claims", type=Path)
    print(json.dumps(recall(parser.parse_args()), indent=2))


if __name__ == "__main__":
    main()
