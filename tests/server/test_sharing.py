"""Many clients, one model."""

import threading
import time

import pytest
from server.running import send_by_hand, wait_for
from support import MILL

from claimgraph import Checker

CLAIM = "The Venn mill opened in 1902."
LONG_TEXT = " ".join(f"The Venn mill employed {number} people." for number in range(2, 102))


def mill(number):
    """Everyone has the same claim. It is true of the even mills."""
    return f"The Venn mill opened in {1902 if number % 2 == 0 else 1910 + number}. It employed {100 + number} people."


def assert_same(verdict, alone):
    assert verdict["label"] == alone["label"]
    assert [item["text"] for item in verdict["evidence"]] == [item["text"] for item in alone["evidence"]]
    assert verdict["probabilities"] == alone["probabilities"]


@pytest.mark.models
def test_each_of_32_clients_gets_its_own_answer_or_a_clean_busy(serve, pool):
    served = serve(Checker(), queue=8)

    def ask(number):
        if number % 4 < 2:
            return served.verify(CLAIM, evidence=[mill(number)])
        return served.post("/api/check", json={"text": CLAIM, "evidence": [mill(number)]})

    def verdict(answer):
        return answer.json()[0] if isinstance(answer.json(), list) else answer.json()["claims"][0]

    def insist(number):
        while (answer := ask(number)).status_code == 429:
            busy.append((answer.headers["Retry-After"], list(answer.json())))
            time.sleep(0.2)
        return verdict(answer)

    alone, busy = [verdict(ask(number)) for number in range(32)], []
    served.turnstile.shut()
    clients = [pool.submit(insist, number) for number in range(32)]
    wait_for(lambda: len(busy) >= 24)
    served.turnstile.open()
    for number, client in enumerate(clients):
        assert_same(client.result(), alone[number])
        assert client.result()["label"] == ("REFUTES" if number % 2 else "SUPPORTS")
        assert all(item["text"] in mill(number) for item in client.result()["evidence"])
    assert all(answer == ("2", ["detail"]) for answer in busy)
    assert served.get("/api/health").json()["ready"]


def test_eight_requests_at_once_share_batches_and_cite_only_their_own_evidence(serve, pool):
    served = serve()

    def ask(number):
        return served.verify(CLAIM, evidence=[mill(number)]).json()[0]

    in_series = [ask(number) for number in range(8)]
    served.turnstile.batches.clear()
    served.turnstile.shut()
    clients = [pool.submit(ask, number) for number in range(8)]
    wait_for(lambda: len(served.turnstile.claims) + served.waiting() == 8)
    served.turnstile.open()
    for number, client in enumerate(clients):
        assert_same(client.result(), in_series[number])
        assert " ".join(sorted((item["text"] for item in client.result()["evidence"]), reverse=True)) == mill(number)
    assert len(served.turnstile.batches) <= 3
    assert served.verify(CLAIM).status_code == 422, "nothing is left behind as evidence"


def test_a_full_queue_answers_429_and_still_serves_health(serve, pool):
    served = serve(queue=2)
    served.turnstile.shut()
    held = [pool.submit(served.verify, CLAIM, evidence=[MILL]) for _ in range(2)]
    wait_for(lambda: served.requests() == 2)
    assert served.verify(CLAIM, evidence=[MILL]).status_code == 429
    assert served.get("/api/health").is_success
    served.turnstile.open()
    assert all(client.result().is_success for client in held)
    assert served.verify(CLAIM, evidence=[MILL]).is_success


def test_a_short_request_joins_the_next_batch_of_a_long_text(serve, pool):
    served = serve()
    served.turnstile.shut()
    long = pool.submit(served.post, "/api/check", json={"text": LONG_TEXT, "evidence": [MILL]})
    wait_for(lambda: served.turnstile.batches and served.waiting() == 1)
    short = pool.submit(served.verify, CLAIM, evidence=[MILL])
    wait_for(lambda: served.waiting() == 2)
    served.turnstile.shut(allow=1)
    assert short.result().is_success
    assert CLAIM in served.turnstile.batches[1]
    assert not long.done()
    served.turnstile.open()
    assert " ".join(claim["text"] for claim in long.result().json()["claims"]) == LONG_TEXT


def test_work_stops_when_its_client_leaves(serve):
    served = serve()
    served.turnstile.shut()
    with send_by_hand(served.url, "/api/check", {"text": LONG_TEXT, "evidence": [MILL]}):
        wait_for(lambda: served.turnstile.batches and served.waiting())
    wait_for(lambda: served.requests() == 0)
    served.turnstile.open()
    assert served.verify(CLAIM, evidence=[MILL]).is_success
    assert served.turnstile.batches[1:] == [[CLAIM]]


def test_a_failure_in_a_batch_reaches_only_the_request_that_caused_it(serve, pool, monkeypatch):
    served = serve()
    verify = served.service.checker.judge

    def fragile(jobs):
        if any("dam" in job.claim.text for job in jobs):
            raise RuntimeError("a private detail")
        return verify(jobs)

    monkeypatch.setattr(served.service.checker, "judge", fragile)
    served.turnstile.shut()
    pool.submit(served.verify, CLAIM, evidence=[MILL])
    wait_for(lambda: served.turnstile.batches)
    good, bad = (pool.submit(served.verify, claim, evidence=[MILL]) for claim in (CLAIM, "The dam broke."))
    wait_for(lambda: served.waiting() == 2)
    served.turnstile.open()
    assert (good.result().status_code, bad.result().status_code) == (200, 500)
    assert "private" not in bad.result().text


def test_the_server_is_ready_only_when_the_models_have_run(serve, tiny_settings, monkeypatch):
    checker, reached, go_on = Checker(settings=tiny_settings), threading.Event(), threading.Event()
    check = checker.judge
    monkeypatch.setattr(checker, "judge", lambda *given: (reached.set(), go_on.wait(), check(*given))[-1])
    served = serve(checker, wait=False)
    try:
        wait_for(reached.is_set)
        health, early = served.get("/api/health"), served.verify(CLAIM, evidence=[MILL])
    finally:
        go_on.set()
    assert (health.status_code, health.json()["ready"]) == (503, False)
    assert (early.status_code, early.headers["Retry-After"]) == (503, "2")
    wait_for(lambda: served.get("/api/health").is_success)
    assert served.verify(CLAIM, evidence=[MILL]).is_success


def test_a_request_that_outlasts_the_drain_gets_503(serve, pool, monkeypatch):
    monkeypatch.setattr("claimgraph.server.server.DRAIN_SECONDS", 0.05)
    served = serve()
    served.turnstile.shut()
    held = pool.submit(served.verify, CLAIM, evidence=[MILL])
    wait_for(lambda: served.turnstile.batches)
    served.server.stop()
    assert (held.result().status_code, "stopping" in held.result().text) == (503, True)
