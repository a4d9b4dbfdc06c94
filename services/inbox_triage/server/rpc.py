"""Marks a servicer's methods as RPCs, so that one definition serves gRPC and HTTP/JSON."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from inbox_triage.inbox.caller import Caller, Role

Handler = TypeVar("Handler", bound=Callable[..., Awaitable[Any]])
FileRequest = Callable[[str, Mapping[str, str]], Message]


class Servicer(Protocol):
    @property
    def descriptor(self) -> Any:
        """The proto's ServiceDescriptor."""


@dataclass(frozen=True)
class Route:
    path: str
    roles: frozenset[Role]
    from_file: FileRequest | None


@dataclass(frozen=True)
class Method:
    descriptor: MethodDescriptor
    route: Route
    handle: Callable[[Any, Caller], Awaitable[Message]]

    @property
    def name(self) -> str:
        return str(self.descriptor.name)

    @property
    def request_type(self) -> type[Message]:
        return GetMessageClass(self.descriptor.input_type)


def rpc(path: str, *roles: Role, from_file: FileRequest | None = None) -> Callable[[Handler], Handler]:
    """Any one of `roles` may call it. `from_file` makes a request of an HTTP body that is a file, and its query."""

    def mark(handler: Handler) -> Handler:
        vars(handler)["route"] = Route(path, frozenset(roles), from_file)
        return handler

    return mark


def methods(servicer: Servicer) -> list[Method]:
    handlers = [(method, getattr(servicer, method.name)) for method in servicer.descriptor.methods]
    return [Method(method, handler.route, handler) for method, handler in handlers]
