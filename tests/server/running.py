"""A real server on a free loopback port, in a thread of the test's process."""

import json
import socket
import threading
import time
from contextlib import contextmanager

import httpx2

from claimgraph.server.address import bind, listen
from claimgraph.server.desk.desk import Desk
from claimgraph.server.server import Server
from claimgraph.server.service import Service

PATIENCE = 120


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


def connect(url):
    return httpx2.Client(base_url=url, timeout=PATIENCE, trust_env=False, limits=httpx2.Limits(max_connections=None))


def send_by_hand(url, path, body=b"", **headers):
    """The open socket of a POST, whose answer has not been read."""
    address = httpx2.URL(url)
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    headers = {"host": "localhost", "content_type": "application/json", "content_length": len(body), **headers}
    lines = [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    connection = socket.create_connection((address.host, address.port), PATIENCE)
    connection.sendall("\r\n".join([f"POST {path} HTTP/1.1", *lines, "", ""]).encode() + body)
    return connection


class Turnstile:
    """Stands before the models. It notes each batch's claims, and while it is shut lets through only those allowed."""

    def __init__(self, work):
        self.batches = []
        self._work, self._allowed, self._changed = work, float("inf"), threading.Condition()

    def __call__(self, tasks):
        with self._changed:
            self.batches.append([task.claim.wording for task in tasks])
            assert self._changed.wait_for(lambda: len(self.batches) <= self._allowed, PATIENCE)
        return self._work(tasks)

    def shut(self, *, allow=0):
        with self._changed:
            self._allowed = len(self.batches) + allow
            self._changed.notify_all()

    def open(self):
        self.shut(allow=float("inf"))

    @property
    def claims(self):
        return [claim for batch in self.batches for claim in batch]


class Running:
    def __init__(self, url, service, server, client):
        self.url, self.service, self.server = url, service, server
        self.get, self.post = client.get, client.post
        self.turnstile = service._scheduler._work = Turnstile(service._scheduler._work)

    def verify(self, *claims, **fields):
        return self.post("/api/verify", json={"claims": claims, **fields})

    def requests(self):
        return self.get("/api/info").json()["requests"]

    def waiting(self):
        """How many requests have a claim in line for the models."""
        return len(self.service._scheduler._waiting)


@contextmanager
def running(checker, *, queue=64, token=None, wait=True, reviews=None):
    service, ready = Service(checker), threading.Event()
    server = Server(Desk(service, reviews), queue=queue, token=token)
    with bind("127.0.0.1", 0, token) as listener, connect(url := listen(listener)) as client:
        served = Running(url, service, server, client)
        thread = threading.Thread(target=server.run, args=(listener, ready.set), daemon=True)
        thread.start()
        try:
            if wait:
                wait_for(lambda: ready.is_set() or not thread.is_alive())
                assert ready.is_set()
            yield served
        finally:
            served.turnstile.open()
            server.stop()
            thread.join(PATIENCE)
