"""The way to one index on a server, and its failures in the user's terms."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

import opensearchpy

from claimgraph.core.errors import ClaimgraphError, InputError, UnavailableError

PASSWORD_VARIABLE = "CLAIMGRAPH_OPENSEARCH_PASSWORD"

_DEFAULT_INDEX = "claimgraph"
_INDEX_NAME = re.compile(r"[a-z0-9][a-z0-9._-]{0,200}")
_CONNECTIONS = 32  # Each lane searches.
_SECONDS = 60


class Server:
    """`url` is `http[s]://[user[:password]@]host[:port][/prefix][/index]`. `name` is the same without the login."""

    def __init__(self, url: str) -> None:
        example = "Give one such as http://localhost:9200/wiki, where wiki is the index's name."
        try:
            parts = urlsplit(url)
            port = parts.port or (443 if parts.scheme == "https" else 9200)
        except ValueError:
            raise InputError(f"The OpenSearch URL cannot be read. {example}") from None
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
            raise InputError(f"The OpenSearch URL needs http or https and a host, and takes no query. {example}")
        prefix, _, index = parts.path.strip("/").rpartition("/")
        self.url, self.index = url, index or _DEFAULT_INDEX
        if not _INDEX_NAME.fullmatch(self.index):
            raise InputError("The OpenSearch index's name may hold only small letters, digits, '.', '_' and '-'.")
        self.name = "/".join(filter(None, [f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", prefix, self.index]))
        password = unquote(parts.password) if parts.password else os.environ.get(PASSWORD_VARIABLE, "")
        logging.getLogger("opensearch").setLevel(logging.CRITICAL)  # It logs a traceback for each try.
        self._client = opensearchpy.OpenSearch(
            [{"host": parts.hostname, "port": port, "use_ssl": parts.scheme == "https", "url_prefix": prefix}],
            http_auth=(unquote(parts.username), password) if parts.username else None,
            timeout=_SECONDS,
            pool_maxsize=_CONNECTIONS,
        )

    @contextmanager
    def asking(self) -> Iterator[Any]:
        """Gives the client."""
        try:
            yield self._client
        except opensearchpy.OpenSearchException as error:
            raise self._explained(error) from error

    def _explained(self, error: Exception) -> ClaimgraphError:
        if isinstance(error, opensearchpy.NotFoundError):
            cure = f"Make one with `claimgraph index add --opensearch {self.name} YOUR_DOCUMENTS`."
            return InputError(f"There is no index at {self.name}. {cure}")
        if isinstance(error, opensearchpy.AuthenticationException | opensearchpy.AuthorizationException):
            cure = f"Put a user in the URL, as in https://user@host, and the password in {PASSWORD_VARIABLE}."
            return UnavailableError(f"{self.name} refused access ({str(error)[:200]}). {cure}")
        if isinstance(error, opensearchpy.SSLError):
            cure = "Check that it speaks https, and name its certificate authority's file in SSL_CERT_FILE."
            return UnavailableError(f"There is no secure connection to {self.name}. {cure}")
        if isinstance(error, opensearchpy.ConnectionError):
            return UnavailableError(f"{self.name} does not answer. Check the URL, and that OpenSearch is running.")
        return UnavailableError(f"{self.name} failed ({str(error)[:300]}). Check that it is OpenSearch, and its log.")
