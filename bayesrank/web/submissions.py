"""What the page holds for its users: in memory only, and not for long."""

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from bayesrank._core.errors import InputError
from bayesrank.web.jobs import Job
from bayesrank.web.limits import MAX_ANALYSES_AT_ONCE, MAX_REPORTS, MAX_STUDIES, MINUTES_KEPT
from bayesrank.web.uploads import Attempt, Upload


@dataclass(frozen=True)
class AnalysisJob:
    """A job, and the form that asked for it."""

    texts: Mapping[str, str]
    job: Job


@dataclass(kw_only=True)
class Submission:
    """An upload, its reading under the form as it was last sent, and its analyses by number."""

    upload: Upload
    attempt: Attempt
    analyses: dict[int, AnalysisJob] = field(default_factory=dict)
    last_used: float = field(default_factory=time.monotonic)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def latest(self) -> int:
        """The number of the last analysis, or 0."""
        return max(self.analyses, default=0)

    @property
    def is_busy(self) -> bool:
        """Whether an analysis is under way."""
        return any(each.job.state == "running" for each in self.analyses.values())

    def start(self, texts: Mapping[str, str], job_of: Callable[[int], Job]) -> int:
        """Start an analysis in place of any that is under way, and return its new number."""
        with self._lock:
            self.cancel()
            number = self.latest + 1
            # A new dict, since other requests may be reading the old one.
            kept = dict(list(self.analyses.items())[1 - MAX_REPORTS :])
            self.analyses = kept | {number: AnalysisJob(texts, job_of(number))}
        return number

    def cancel(self) -> None:
        """Stop the analysis that is under way."""
        for each in self.analyses.values():
            each.job.cancel()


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
                submission.cancel()

    def _longest_idle(self) -> str:
        idle = [
            (submission.last_used, key)
            for key, submission in self._held.items()
            if not submission.is_busy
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
