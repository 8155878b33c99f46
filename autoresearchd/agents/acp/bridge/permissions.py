"""Answering an agent that asks before it uses a tool. With no sandbox, this is all that holds it back."""

from pathlib import Path
from typing import Any

from acp import CLIENT_METHODS, RequestError, schema

from autoresearchd.agents.acp.bridge.session import as_json
from autoresearchd.agents.acp.messages import Order

_CHANGES_FILES = ("edit", "delete", "move")


class Permissions:
    def __init__(self, order: Order) -> None:
        self._limits = order.limits
        self._folder = Path(order.folder)
        self._announced: dict[str, dict[str, Any]] = {}  # What the agent has said of each tool call, by its id.
        self.denied: list[str] = []

    def take_update(self, update: object) -> None:
        if isinstance(update, schema.ToolCallStart | schema.ToolCallProgress):
            self._complete(update)

    async def handle(self, method: str, parameters: Any, is_notification: bool) -> dict[str, Any] | None:
        """Answer a message of the agent's."""
        if is_notification:
            return None
        if method != CLIENT_METHODS["session_request_permission"]:
            raise RequestError.method_not_found(method)
        request = schema.RequestPermissionRequest.model_validate(parameters)
        return as_json(schema.RequestPermissionResponse(outcome=self._decide(request)))

    def _decide(self, request: schema.RequestPermissionRequest) -> schema.AllowedOutcome | schema.DeniedOutcome:
        wanted = "allow_once"  # Never "always", which the agent may write into the user's settings.
        call = self._complete(request.tool_call)
        if not self._allows(call):
            wanted = "reject_once"
            self.denied.append(str(call.kind))
        for option in request.options:
            if option.kind == wanted:
                return schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
        return schema.DeniedOutcome(outcome="cancelled")

    def _complete(self, call: schema.ToolCall | schema.ToolCallUpdate) -> schema.ToolCallUpdate:
        """Add to a message what earlier ones said of the same call. It need give only the id and what has changed."""
        known = self._announced.setdefault(call.tool_call_id, {})
        known |= call.model_dump(include={"tool_call_id", "kind", "locations"}, exclude_none=True)
        return schema.ToolCallUpdate(**known)

    def _allows(self, call: schema.ToolCallUpdate) -> bool:
        if call.kind == "fetch":
            return self._limits.may_fetch
        if call.kind in _CHANGES_FILES:
            return all(self._is_writable(location.path) for location in call.locations or [])
        return True

    def _is_writable(self, name: str) -> bool:
        path = (self._folder / name).resolve()
        return any(path.is_relative_to(folder) for folder in self._limits.writable)
