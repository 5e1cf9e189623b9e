"""Which pages a claim is checked against: the retrieval of Hanselowski et al. (2018), within a budget of requests."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

from claimgraph.evidence.search.mentions import passes_title_filter
from claimgraph.text.language import reading_in
from claimgraph.text.normalise import plain
from claimgraph.text.terms import UNSPACED, terms, title_stems
from claimgraph.wikipedia.mentions import claim_mentions
from claimgraph.wikipedia.queries import askable, search_words
from claimgraph.wikipedia.replies import Hit, Page

# With one look-up and one request for the leads, a claim fits in the ten requests a minute that anyone is allowed.
SEARCHES = 4
WHOLE_ARTICLES = 3
PAGES = 12

_HITS_ABROAD = 3
_WORD = re.compile(r"[^\s\d.,;:!?¿¡()\"«»„“'%。，、：；！？（）।،؟]+")
_CAPITALISED = re.compile(r"(?<![\w-])[A-ZÀ-ÞА-ЯΑ-Ω][\w-]*(?: [A-ZÀ-ÞА-ЯΑ-Ω][\w-]*)*")


class Site(Protocol):
    def search(self, words: str) -> list[Hit]: ...

    def look_up(self, titles: Sequence[str]) -> dict[str, Page]: ...


def find_pages(claim: str, site: Site, searches: int = SEARCHES) -> list[Page]:
    """The pages that the mentions name, and those that a search for a mention finds and the title filter passes."""
    stems = frozenset(title_stems(plain(claim)))
    searched: set[frozenset[str]] = set()
    titles: list[str] = []
    for mention in claim_mentions(claim):
        titles.append(mention)
        words = search_words(mention)
        if words and (key := frozenset(terms(words))) not in searched and len(searched) < searches:
            searched.add(key)
            titles += [hit.title for hit in site.search(words) if any(passes_title_filter(name, stems) for name in hit)]
    titles = askable(titles)
    found = site.look_up(titles)
    return list(dict.fromkeys(found[title] for title in titles if title in found))


def find_pages_abroad(claim: str, site: Site, language: str) -> list[Page]:
    """No rule knows the language's noun phrases. So its names are looked up, and its words searched, ever fewer.

    A site wants all the words of a search in a page, and a wrong figure would be in none.
    """
    text = plain(claim)
    with reading_in(language):
        words = [word for word in _WORD.findall(text) if terms(word)]
    names = [own for run in _CAPITALISED.findall(text) if (own := " ".join(filter(words.__contains__, run.split())))]
    openings = [" ".join(words[:length]) for length in (3, 2, 1)]
    openings += [words[0][:length] for length in range(8, 1, -1)] if words and re.match(f"[{UNSPACED}]", text) else []
    titles = [*names, *openings]
    for asked in list(dict.fromkeys(filter(None, map(search_words, [" ".join(words), " ".join(names), *titles]))))[
        :SEARCHES
    ]:
        titles += [hit.title for hit in site.search(asked)[:_HITS_ABROAD]]
    found = site.look_up(titles := askable(titles))
    return list(dict.fromkeys(found[title] for title in titles if title in found))


def worth_reading(claim: str, leads: Mapping[Page, str]) -> list[Page]:
    """The pages to read whole: the first, and those whose title and lead hold the most of the claim."""
    words = set(terms(plain(claim)))
    pages = list(leads)
    rest = sorted(pages[1:], key=lambda page: -len(words.intersection(terms(f"{page.title}\n{leads[page]}"))))
    return [*pages[:1], *rest][:WHOLE_ARTICLES]
