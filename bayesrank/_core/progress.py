"""Progress of long work: a bar on standard error, or calls to a function."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeAlias

Progress: TypeAlias = bool | Callable[[float], None]

_SECONDS_BEFORE_SHOWING = 2.0


@contextmanager
def progress_reporter(progress: Progress, description: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the share of the work that is done."""
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda _: None
    else:
        from tqdm import tqdm

        with tqdm(
            total=1.0,
            desc=description,
            delay=_SECONDS_BEFORE_SHOWING,
            leave=False,
            # A notebook has no terminal, but shows a bar well.
            disable=False if "ipykernel" in sys.modules else None,
            bar_format="{desc} {percentage:3.0f}%|{bar:30}| {remaining} left",
        ) as bar:

            def report(done: float) -> None:
                bar.update(min(done, 1.0) - bar.n)

            yield report


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a stretch of the work. Where there is a bar, the stretch gets its own."""
    if not callable(progress):
        return progress
    return lambda done: progress(start + done * (stop - start))
