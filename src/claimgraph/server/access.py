"""Who may ask: the Host, the Origin and the token."""

import hmac
import ipaddress
import re

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([^:\[\]]+))(?::\d*)?")


def check_access(headers: Headers, token: str | None, *, is_public: bool) -> None:
    """A public path holds nothing of the user's: the page's files, the docs and the health check.

    Without a token, the Host must be this machine's, or any site could point a name of its own here (DNS rebinding).
    """
    host = headers.get("host", "").lower()
    if token is None and not _is_loopback(host):
        raise HTTPException(403, "The Host is not localhost. To serve under another name, start with --token.")
    if (origin := headers.get("origin")) is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise HTTPException(403, "The Origin is another site. Only this server's own page may call it from a browser.")
    if token is not None and not is_public:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not hmac.compare_digest(given.strip().encode(), token.encode()):
            message = 'The token is missing or wrong. Send the header "Authorization: Bearer TOKEN".'
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _is_loopback(host: str) -> bool:
    if not (match := _HOST.fullmatch(host)):
        return False
    try:
        return ipaddress.ip_address(match[1] or match[2]).is_loopback
    except ValueError:
        return match[2] == "localhost"
