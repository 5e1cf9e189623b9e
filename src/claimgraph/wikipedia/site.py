"""A live MediaWiki site as evidence."""

import warnings
from collections.abc import Callable

from claimgraph.core.records import Document
from claimgraph.wikipedia.access import GIVE_CONTACT, RATE, UNIDENTIFIED_RATE, Access


class Wikipedia:
    """The English Wikipedia, or the site at `url`, asked at up to `rate` requests a minute. Threads may share it.

    Nothing is sent until the first claim. `warn` is told of a missing contact, a long wait or an unwritable cache.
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
        self.host = access.host
        self._queries = Queries(access, warn)
        if access.lacks_contact:
            warn(
                f"{access.host} allows {UNIDENTIFIED_RATE} requests a minute, enough for about one claim, to those who "
                f"give no contact, and {RATE} to those who do. {GIVE_CONTACT}"
            )

    def documents(self, claim: str) -> list[Document]:
        """The pages that the claim names: the likeliest few whole, and the lead of the others.

        Raises:
            UnavailableError: A request failed. Part of the evidence is never passed off as all of it.
        """
        from claimgraph.wikipedia.choice import PAGES, WHOLE_ARTICLES, find_pages, worth_reading
        from claimgraph.wikipedia.documents import page_document

        pages = find_pages(claim, self._queries)[:PAGES]
        texts = {}
        if len(pages) > WHOLE_ARTICLES:
            texts = self._queries.read(pages, whole=False)
            pages = worth_reading(claim, {page: text.text for page, text in texts.items() if not text.is_wikitext})
        for page in pages:
            texts |= self._queries.read([page], whole=True)
        return [document for text in texts.values() if (document := page_document(text)).sentences]
