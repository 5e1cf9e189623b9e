import pytest

from claimgraph.core import stopwatch


def test_stages_that_run_side_by_side_share_the_time_on_the_clock(monkeypatch):
    monkeypatch.setattr(stopwatch.time, "perf_counter", iter([0, 0, 0, 2, 6, 6]).__next__)
    watch = stopwatch.Stopwatch()
    with watch.stage("verify"), watch.stage("rank"):
        pass
    seconds = watch.seconds()
    monkeypatch.undo()
    assert seconds == pytest.approx({"rank": 1.5, "verify": 4.5})
