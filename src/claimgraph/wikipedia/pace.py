"""When the next request may be sent."""

import time
from collections import deque
from email.utils import mktime_tz, parsedate_tz

_MINUTE = 60


class Pace:
    """At most `rate` requests in any minute. They are not spread out, so that the first claim need not wait."""

    def __init__(self, rate: float) -> None:
        self._most = int(rate)
        self._sent: deque[float] = deque()
        self._held_until = 0.0

    def hold(self, seconds: float) -> None:
        self._held_until = time.monotonic() + seconds

    def held_for(self) -> float:
        return max(0.0, self._held_until - time.monotonic())

    def wait(self) -> None:
        """Returns when a request may be sent, and counts it."""
        now = time.monotonic()
        while self._sent and self._sent[0] <= now - _MINUTE:
            self._sent.popleft()
        full_for = self._sent.popleft() + _MINUTE - now if len(self._sent) >= self._most else 0.0
        if seconds := max(full_for, self.held_for()):
            time.sleep(seconds)
        self._sent.append(time.monotonic())


def retry_after(header: str) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date."""
    try:
        if header.strip().isdecimal():
            return float(int(header))
        date = parsedate_tz(header)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
    except (ValueError, OverflowError):
        return None
