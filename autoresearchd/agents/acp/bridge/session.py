"""The requests that we make of an agent."""

from contextlib import suppress
from typing import Any

from acp import AGENT_METHODS, PROTOCOL_VERSION, RequestError, schema
from acp.connection import Connection
from pydantic import BaseModel

from autoresearchd.agents.acp.messages import Order

# OpenCode tells its cost only at the end of a prompt. A command that it does not know is a prompt that ends at once,
# and that neither reaches the model nor disturbs the turn under way.
_NO_COMMAND = "/autoresearchd-reads-the-cost"


class Unfit(Exception):
    """The agent cannot do what the config asks. The message has the next step."""


class Session:
    """It uses the library's plain connection, as the typed one drops fields that released agents still rely on."""

    def __init__(self, connection: Connection, order: Order) -> None:
        self._connection = connection
        self._order = order
        self._id = order.session
        self._resuming: str | None = None  # The method by which this agent takes a session up.
        self.program = ""
        self.model = ""
        self.is_opencode = False

    @property
    def id_to_resume(self) -> str:
        return self._id if self._resuming else ""

    async def open(self) -> None:
        """Raises RequestError and Unfit."""
        await self._initialize()
        if self._id and self._resuming:
            request = schema.LoadSessionRequest(session_id=self._id, cwd=self._order.folder, mcp_servers=[])
            opened = await self._ask(self._resuming, request)
        else:
            opened = await self._ask("session_new", schema.NewSessionRequest(cwd=self._order.folder, mcp_servers=[]))
            self._id = schema.NewSessionResponse.model_validate(opened).session_id
        await self._choose_model(opened)

    async def prompt(self, text: str) -> dict[str, Any]:
        block = schema.TextContentBlock(type="text", text=text)
        return await self._ask("session_prompt", schema.PromptRequest(session_id=self._id, prompt=[block]))

    async def ask_cost(self) -> None:
        """Only for OpenCode. The figure comes as an update."""
        with suppress(RequestError, ConnectionError):
            await self.prompt(_NO_COMMAND)

    async def cancel(self) -> None:
        cancellation = schema.CancelNotification(session_id=self._id)
        await self._connection.send_notification(AGENT_METHODS["session_cancel"], as_json(cancellation))

    async def _initialize(self) -> None:
        # We offer neither files nor terminals, so all that the agent does happens inside its sandbox.
        request = schema.InitializeRequest(protocol_version=PROTOCOL_VERSION)
        agent = schema.InitializeResponse.model_validate(await self._ask("initialize", request))
        if agent.protocol_version != PROTOCOL_VERSION:
            raise Unfit(
                f"The agent speaks version {agent.protocol_version} of ACP, and we speak {PROTOCOL_VERSION}. "
                "Upgrade the older of the two."
            )
        if agent.agent_info:
            self.program = f"{agent.agent_info.title or agent.agent_info.name} {agent.agent_info.version}"
            self.is_opencode = agent.agent_info.name == "OpenCode"
        can = agent.agent_capabilities or schema.AgentCapabilities()
        if can.session_capabilities and can.session_capabilities.resume:
            self._resuming = "session_resume"
        elif can.load_session:
            self._resuming = "session_load"

    async def _choose_model(self, opened: dict[str, Any]) -> None:
        option = _model_option(opened)
        if option:
            self.model = option.current_value
        else:
            self.model = str((opened.get("models") or {}).get("currentModelId", ""))
        wanted = self._order.model
        if not wanted or wanted == self.model:
            return
        try:
            await self._set_model(wanted, option)
        except RequestError as error:
            advice = "Correct `agent.model`, or remove it and choose the model in `agent.args`."
            if self.model:
                advice += f" Its own choice is called {self.model!r}."
            raise Unfit(f"The agent does not take the model {wanted!r} ({error}). {advice}") from None
        self.model = wanted

    async def _set_model(self, name: str, option: schema.SessionConfigOptionSelect | None) -> None:
        if option:
            request = schema.SetSessionConfigOptionSelectRequest(session_id=self._id, config_id=option.id, value=name)
            await self._ask("session_set_config_option", request)
        else:  # The protocol has dropped this method, and Gemini CLI has no other.
            await self._connection.send_request("session/set_model", {"sessionId": self._id, "modelId": name})

    async def _ask(self, method: str, request: BaseModel) -> dict[str, Any]:
        result = await self._connection.send_request(AGENT_METHODS[method], as_json(request))
        if isinstance(result, dict):
            return result
        return {}


def as_json(message: BaseModel) -> dict[str, Any]:
    return message.model_dump(mode="json", by_alias=True, exclude_none=True, exclude_unset=True)


def _model_option(opened: dict[str, Any]) -> schema.SessionConfigOptionSelect | None:
    for option in schema.LoadSessionResponse.model_validate(opened).config_options or []:
        if isinstance(option, schema.SessionConfigOptionSelect) and option.category == "model":
            return option
    return None
