"""A progress bar for long runs, if tqdm is installed."""

from __future__ import annotations

import time
from importlib import import_module, util
from typing import Any

_PATIENCE = 2  # Seconds without a bar.


class Progress:
    def __init__(self, label: str) -> None:
        self._label, self._start = label, time.monotonic()
        self._bar: Any = None

    def __call__(self, share: float) -> None:
        if self._bar is None and time.monotonic() - self._start > _PATIENCE:
            self._start = float("inf")
            if util.find_spec("tqdm"):
                layout = "{l_bar}{bar}| {remaining} left"
                self._bar = import_module("tqdm.auto").tqdm(
                    desc=self._label, total=1, initial=share, leave=False, bar_format=layout
                )
        if self._bar is not None:
            self._bar.update(share - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
