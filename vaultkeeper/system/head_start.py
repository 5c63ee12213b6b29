"""Work that runs on a thread while its caller does something else. `concurrent.futures` takes too long to import."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Result = TypeVar("Result")


class HeadStart(Generic[Result]):
    """Starts at once. It gains time where the work leaves Python, as a model or a system call does."""

    def __init__(self, work: Callable[[], Result]) -> None:
        self._error: BaseException | None = None
        self._thread = threading.Thread(target=self._run, args=(work,))
        self._thread.start()

    def result(self) -> Result:
        """Wait for the work, and return what it returned or raise what it raised."""
        self._thread.join()
        if self._error:
            raise self._error
        return self._result

    def _run(self, work: Callable[[], Result]) -> None:
        try:
            self._result = work()
        except BaseException as error:
            self._error = error
