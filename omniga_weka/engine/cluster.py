"""Workers on a dask.distributed cluster. Each Dask thread drives an ordinary local worker."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from omniga_weka.core.errors import InputError, OmniGAError, ResourceError
from omniga_weka.engine import pool
from omniga_weka.engine.versions import versions

T = TypeVar("T")


def _software() -> tuple[str, str]:
    return versions()["omniga-weka"], versions()["weka"]


class _Opaque:
    """Dask takes tuples and dataclasses apart in search of futures, and this keeps it out."""

    def __init__(self, value: Any) -> None:
        self.value = value


def _hold(wrapped: _Opaque) -> _Opaque:
    return wrapped


def _call(expected: _Opaque, *call: _Opaque) -> Any:
    if _software() != expected.value:
        raise ResourceError(
            f"A cluster worker has omniga-weka and Weka {_software()}, not {expected.value}. "
            "Install the same version everywhere."
        )
    return pool.call(*(part.value for part in call))


class DaskWorkers:
    def __init__(self, address: str) -> None:
        try:
            from distributed import Client
        except ImportError:
            raise InputError('A scheduler needs Dask: `pip install ".[dask]"`.') from None
        try:
            self._client: Any = Client(address, set_as_default=False)  # type: ignore[no-untyped-call]
        except (OSError, ValueError) as error:
            raise ResourceError(f"No Dask scheduler answers at {address}: {error}") from None
        self._shared: dict[str, Any] = {}
        self._running: set[Any] = set()

    def submit(self, priority: int, function: Callable[..., T], *arguments: Any) -> Future[T]:
        sent = map(self._send, (_software(), function, *arguments))
        remote = self._client.submit(_call, *sent, priority=-priority, pure=False)
        local: Future[T] = Future()

        def settle(_: Any) -> None:
            self._running.discard(remote)
            if local.set_running_or_notify_cancel():
                try:
                    local.set_result(remote.result())
                except OmniGAError as error:
                    local.set_exception(error)
                except Exception as error:
                    local.set_exception(ResourceError(f"The Dask cluster failed: {error!r}"))

        self._running.add(remote)
        remote.add_done_callback(settle)
        return local

    def close(self) -> None:
        self._client.close()

    def _send(self, argument: Any) -> Any:
        if not isinstance(argument, pool.Shared):
            return _Opaque(argument)
        if argument.key not in self._shared:
            # A task, unlike scattered data, is recomputed when the workers that held it are lost.
            self._shared[argument.key] = self._client.submit(_hold, _Opaque(argument), pure=False)
        return self._shared[argument.key]
