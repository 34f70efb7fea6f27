"""Shows how far long work has come."""

import sys
import time
import warnings
from collections.abc import Callable
from typing import Any

Progress = bool | Callable[[float, str], object] | None

# Most work is over before it would be worth a bar.
_SECONDS_TO_BAR = 0.3


def is_wanted(progress: Progress) -> bool:
    """By default there is a bar in a terminal and in a notebook."""
    if progress is None:
        return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
    return bool(progress)


class Display:
    """The compiled part makes one for each piece of work, and closes it at the end."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._start = time.monotonic()
        self._bar: Any = None

    def show(self, share: float, words: str) -> None:
        """Take the share that is done, and some words on it."""
        if callable(self._progress):
            self._progress(share, words)
        elif is_wanted(self._progress) and time.monotonic() - self._start >= _SECONDS_TO_BAR:
            if self._bar is None:
                self._bar = _new_bar()
            self._bar.n = share
            self._bar.set_description_str(words)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _new_bar() -> Any:
    # A notebook with no widgets gets a bar of text, and needs no warning of that.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        from tqdm.auto import tqdm

    return tqdm(total=1, leave=False, bar_format="{bar} {percentage:3.0f}% {desc}")
