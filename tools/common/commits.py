"""Work that follows a commit, and need not wait for the disk to begin."""

from collections.abc import Callable
from functools import cache
from typing import Generic, TypeVar

T = TypeVar("T")


class EarlyHook(Generic[T]):
    """For `on_commit`. PostgreSQL's backend runs `prepare` while the commit is under way.

    Its first query waits for the commit, and fails if that does. Until then it may only compute.
    """

    def __init__(self, prepare: Callable[[], T], finish: Callable[[T], object]) -> None:
        self.prepare, self.finish = cache(prepare), finish
        self.__qualname__ = prepare.__qualname__  # Django logs a robust hook's failure by it

    def __call__(self) -> None:
        self.finish(self.prepare())
