"""What the page holds for its users: in memory only, and not for long."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from bayesrank._core.errors import InputError
from bayesrank.web.jobs import Job
from bayesrank.web.limits import MAX_ANALYSES_AT_ONCE, MAX_STUDIES, MINUTES_KEPT
from bayesrank.web.uploads import Attempt, Upload


@dataclass(kw_only=True)
class Submission:
    """An upload, the form as it was last sent, the reading under it, and its analysis."""

    upload: Upload
    attempt: Attempt
    texts: dict[str, str] = field(default_factory=dict)
    job: Job | None = None
    last_used: float = field(default_factory=time.monotonic)

    def replace_job(self, job: Job | None) -> None:
        """Stop and drop the present analysis."""
        earlier, self.job = self.job, job
        if earlier is not None:
            earlier.cancel()


class Submissions:
    """Submissions by a key that cannot be guessed. Each is dropped once it has lain unused."""

    def __init__(self, seconds_kept: float = 60 * MINUTES_KEPT) -> None:
        self.slots = threading.BoundedSemaphore(MAX_ANALYSES_AT_ONCE)
        self._seconds_kept = seconds_kept
        self._held: dict[str, Submission] = {}
        self._lock = threading.RLock()

    def add(self, submission: Submission) -> str:
        """Hold a submission and return its key. When full, the longest unused one makes room."""
        with self._lock:
            if len(self._held) >= MAX_STUDIES:
                self.forget(self._longest_idle())
            self._held[key := secrets.token_urlsafe(16)] = submission
        self._expire(key)
        return key

    def get(self, key: str) -> Submission | None:
        """The submission, whose time now starts again."""
        with self._lock:
            if (submission := self._held.get(key)) is not None:
                submission.last_used = time.monotonic()
            return submission

    def forget(self, key: str) -> None:
        """Drop a submission, and stop its analysis."""
        with self._lock:
            if (submission := self._held.pop(key, None)) is not None:
                submission.replace_job(None)

    def _longest_idle(self) -> str:
        idle = [
            (submission.last_used, key)
            for key, submission in self._held.items()
            if submission.job is None or submission.job.state != "running"
        ]
        if not idle:
            raise InputError(f"{MAX_STUDIES} analyses are under way. Try again when one has ended.")
        return min(idle)[1]

    def _expire(self, key: str) -> None:
        """By a timer, so that a submission goes even if no other request ever comes."""
        with self._lock:
            if (submission := self._held.get(key)) is None:
                return
            left = submission.last_used + self._seconds_kept - time.monotonic()
            if left <= 0:
                self.forget(key)
                return
        timer = threading.Timer(left, self._expire, [key])
        timer.daemon = True
        timer.start()
