"""Each call is written once, as a coroutine. On a blocking client, these decorators make it an ordinary method."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import update_wrapper, wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from notewell.client.session import Session, Wire
from notewell.client.wires import Awaiting, Blocking

P = ParamSpec("P")
T = TypeVar("T")


class Handle(Generic[Wire]):
    def __init__(self, session: Session[Wire]) -> None:
        self._session = session


def _finished(coroutine: Coroutine[Any, Any, T]) -> T:
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value  # type: ignore[no-any-return]
    raise RuntimeError("A blocking call awaited something other than its wire.")


def _iterated(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    try:
        while True:
            yield _finished(items.__anext__())
    except StopAsyncIteration:
        return
    finally:
        _finished(items.aclose())


class _EitherWay:
    def __init__(self, method: Callable[..., Any], unwrap: Callable[[Any], Any]) -> None:
        @wraps(method)
        def blocking(*arguments: Any, **options: Any) -> Any:
            return unwrap(method(*arguments, **options))

        self._awaiting, self._blocking = method, blocking
        update_wrapper(self, method)  # type: ignore[arg-type]

    def _bound_to(self, handle: Handle[Any] | None) -> Any:
        if handle is None:
            return self._awaiting
        return MethodType(self._blocking if isinstance(handle._session.wire, Blocking) else self._awaiting, handle)


class operation(_EitherWay, Generic[P, T]):
    def __init__(self, method: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        super().__init__(method, _finished)

    @overload
    def __get__(self, handle: Handle[Blocking], owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, handle: Handle[Awaiting], owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, handle: Handle[Any] | None, owner: type) -> Any:
        return self._bound_to(handle)


class stream(_EitherWay, Generic[P, T]):
    def __init__(self, method: Callable[Concatenate[Any, P], AsyncGenerator[T, None]]) -> None:
        super().__init__(method, _iterated)

    @overload
    def __get__(self, handle: Handle[Blocking], owner: type) -> Callable[P, Generator[T, None, None]]: ...
    @overload
    def __get__(self, handle: Handle[Awaiting], owner: type) -> Callable[P, AsyncGenerator[T, None]]: ...
    def __get__(self, handle: Handle[Any] | None, owner: type) -> Any:
        return self._bound_to(handle)
