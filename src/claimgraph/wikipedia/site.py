"""A live MediaWiki site as evidence."""

import warnings
from collections.abc import Callable
from functools import cache

from claimgraph.core.records import Document
from claimgraph.text.language import ENGLISH, reading_in
from claimgraph.wikipedia.access import GIVE_CONTACT, RATE, UNIDENTIFIED_RATE, Access


class Wikipedia:
    """Wikipedia in a claim's language, or the site at `url`, asked at up to `rate` requests a minute.

    Threads may share it. Nothing is sent until the first claim.
    `warn` is told of a missing contact, a long wait or an unwritable cache.
    """

    def __init__(
        self,
        *,
        url: str | None = None,
        contact: str | None = None,
        rate: float | None = None,
        warn: Callable[[str], None] = warnings.warn,
    ) -> None:
        from claimgraph.wikipedia.queries import Queries  # The HTTP client is slow to import.

        access = Access.parse(url, contact, rate)
        self.host, english = access.host, Queries(access, warn)

        @cache
        def queries_in(language: str) -> Queries:
            own = Access.parse(url, contact, rate, language)
            return english if own == access else Queries(own, warn, beside=english)

        self._queries_in = queries_in
        if access.lacks_contact:
            warn(
                f"{access.host} allows {UNIDENTIFIED_RATE} requests a minute, enough for about one claim, to those who "
                f"give no contact, and {RATE} to those who do. {GIVE_CONTACT}"
            )

    def documents(self, claim: str, language: str = ENGLISH) -> list[Document]:
        """The pages that the claim names: the likeliest few whole, and the lead of the others.

        Raises:
            UnavailableError: A request failed. Part of the evidence is never passed off as all of it.
        """
        from claimgraph.wikipedia.choice import PAGES, WHOLE_ARTICLES, find_pages, find_pages_abroad, worth_reading
        from claimgraph.wikipedia.documents import page_document

        queries = self._queries_in(language)
        pages = (find_pages(claim, queries) if language == ENGLISH else find_pages_abroad(claim, queries, language))[
            :PAGES
        ]
        texts = {}
        if len(pages) > WHOLE_ARTICLES:
            texts = queries.read(pages, whole=False)
            with reading_in(language):
                pages = worth_reading(claim, {page: text.text for page, text in texts.items() if not text.is_wikitext})
        for page in pages:
            texts |= queries.read([page], whole=True)
        return [document for text in texts.values() if (document := page_document(text)).sentences]
