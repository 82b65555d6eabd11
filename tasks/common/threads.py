"""Runs work that releases the GIL on several threads."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def _awaited(future: Future[Answer]) -> Answer:
    """Waits in short spells: once a library such as Polars has set its own handler, Ctrl-C ends no wait for a lock."""
    while not future.done():
        wait([future], timeout=0.1)
    return future.result()


def in_parallel(
    function: Callable[[Item], Answer], items: Collection[Item], threads: int, stop: Callable[[], None] | None = None
) -> list[Answer]:
    """After an error or Ctrl-C no further item is started, and `stop` is called to cut short those under way.

    With `stop`, even one item runs on another thread: Python hears Ctrl-C only while its main thread runs Python.
    """
    if min(threads, len(items)) < 2 and not stop:
        return list(map(function, items))
    with ThreadPoolExecutor(threads) as pool:
        try:
            return [_awaited(future) for future in [pool.submit(function, item) for item in items]]
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            if stop:
                stop()
            raise


def ahead(items: Iterator[Item], threads: int) -> Iterator[Item]:
    """The same items, each made on another thread while the one before it is at work."""
    if threads < 2:
        yield from items
        return
    with ThreadPoolExecutor(1) as pool:
        item = next(items, None)
        while item is not None:
            coming = pool.submit(next, items, None)
            yield item
            item = _awaited(coming)
