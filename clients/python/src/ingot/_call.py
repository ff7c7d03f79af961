"""Lets each command be written once, for Client, AsyncClient and Batch.

A command only describes its call. The object it is called on carries the call out, and the overloads
below give type checkers the matching return type.
"""

import functools
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast, overload

from google.protobuf.message import Message

from ingot._errors import IngotError

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True)
class Call(Generic[T]):
    """A unary request, and how to read its response."""

    request: Message
    decode: Callable[[Any], T]


@dataclass(frozen=True)
class Listing(Generic[T]):
    """A request with many responses: a server stream, or pages.

    `advance` turns the request into that of the next page, and returns whether there is one.
    """

    request: Message
    decode: Callable[[Any], Iterable[T]]
    advance: Callable[[Any, Any], bool] | None = None


class Reply(Generic[T]):
    """The answer to a command in a Batch."""

    def __init__(self, decode: Callable[[Any], T]) -> None:
        self._decode = decode
        self._outcome: Message | IngotError | None = None

    @property
    def value(self) -> T:
        """What the command returned. Raises its IngotError if it failed."""
        if self._outcome is None:
            raise RuntimeError("this command has not run")
        if isinstance(self._outcome, IngotError):
            raise self._outcome
        return self._decode(self._outcome)


class Blocking(ABC):
    @abstractmethod
    def _perform(self, call: Call[T]) -> T: ...
    @abstractmethod
    def _iterate(self, listing: Listing[T]) -> Iterator[T]: ...


class Awaiting(ABC):
    @abstractmethod
    async def _perform(self, call: Call[T]) -> T: ...
    @abstractmethod
    def _iterate(self, listing: Listing[T]) -> AsyncIterator[T]: ...


class Queuing(ABC):
    @abstractmethod
    def _perform(self, call: Call[T]) -> Reply[T]: ...


class Command(Protocol[P, T]):
    @overload
    def __get__(self, on: Blocking, owner: object) -> Callable[P, T]: ...
    @overload
    def __get__(self, on: Awaiting, owner: object) -> Callable[P, Coroutine[Any, Any, T]]: ...
    @overload
    def __get__(self, on: Queuing, owner: object) -> Callable[P, Reply[T]]: ...


class ListingCommand(Protocol[P, T_co]):
    @overload
    def __get__(self, on: Blocking, owner: object) -> Callable[P, Iterator[T_co]]: ...
    @overload
    def __get__(self, on: Awaiting, owner: object) -> Callable[P, AsyncIterator[T_co]]: ...


def command(describe: Callable[Concatenate[Any, P], Call[T]]) -> Command[P, T]:
    @functools.wraps(describe)
    def method(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return self._perform(describe(self, *args, **kwargs))

    return cast("Command[P, T]", method)


def listing(describe: Callable[Concatenate[Any, P], Listing[T]]) -> ListingCommand[P, T]:
    @functools.wraps(describe)
    def method(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return self._iterate(describe(self, *args, **kwargs))

    return cast("ListingCommand[P, T]", method)
