"""The socket that the server listens on."""

import errno
import ipaddress
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from claimgraph.core.errors import InputError, UnavailableError


def bind(host: str, port: int, token: str | None) -> socket.socket:
    """A socket that holds the port and does not listen yet, so that a bad address is told before any slow work."""
    try:
        found = socket.getaddrinfo(host.strip("[]"), port, type=socket.SOCK_STREAM)
    except (socket.gaierror, UnicodeError):
        raise InputError(f"The host {host!r} is not known. Give an address such as 127.0.0.1, with no port.") from None
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    if token is None and not ipaddress.ip_address(address[0]).is_loopback:
        raise InputError(
            f"Other machines could reach {host}, so it needs a token. Set CLAIMGRAPH_TOKEN or give --token, "
            "or leave out --host to serve this machine alone."
        )
    with _explained(host, port):
        listener = socket.socket(family, kind, protocol)
        if os.name == "posix":  # On Windows this would let two servers share a port.
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            listener.bind(address)
        except OSError:
            listener.close()
            raise
    return listener


def listen(listener: socket.socket) -> str:
    """Start to accept connections, and give the URL."""
    host, port = listener.getsockname()[:2]
    with _explained(host, port):
        listener.listen()
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def _explained(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            message = f"Port {port} of {host} is in use. Stop what uses it, or give another --port; 0 picks a free one."
        else:
            message = f"Port {port} of {host} cannot be opened ({error.strerror}). Give another --host or --port."
        raise UnavailableError(message) from None
