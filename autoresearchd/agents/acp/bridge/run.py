"""One run of an agent: open a session, and prompt it until it has finished or must stop."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from acp import CLIENT_METHODS, RequestError, schema
from acp.connection import Connection, StreamEvent
from pydantic import ValidationError

from autoresearchd.agents.acp import answer
from autoresearchd.agents.acp.bridge.bill import Bill
from autoresearchd.agents.acp.bridge.permissions import Permissions
from autoresearchd.agents.acp.bridge.progress import Progress
from autoresearchd.agents.acp.bridge.session import Session, Unfit
from autoresearchd.agents.acp.messages import Order, Outcome, Stop

_SECONDS_TO_OPEN = 120
_SECONDS_TO_CANCEL = 5
_STOPS = {"end_turn": Stop.FINISHED, "refusal": Stop.REFUSAL}  # The other reasons are limits of the agent's own.


class Run:
    def __init__(
        self,
        order: Order,
        writer: asyncio.StreamWriter,
        reader: asyncio.StreamReader,
        time_is_up: asyncio.Event,
        on_activity: Callable[[str], None],
    ) -> None:
        self._order = order
        self._time_is_up = time_is_up
        self._cap_is_reached = asyncio.Event()
        self._was_prompted = False  # Before that, updates only replay an earlier round.
        self._asking: asyncio.Task[None] | None = None  # For the cost.
        self._progress = Progress(order.folder, on_activity)
        self._bill = Bill(order)
        self._permissions = Permissions(order)
        # Unlike a handler, an observer gets each update in order, and before the turn's result.
        self._connection = Connection(self._permissions.handle, writer, reader, observers=[self._observe])
        self._session = Session(self._connection, order)

    async def conduct(self) -> Outcome:
        try:
            return self._outcome(await self._converse())
        except RequestError as error:
            return self._outcome(Stop.ERROR, _describe(error), error.code)
        except ValidationError as error:
            return self._outcome(Stop.ERROR, f"its reply is not valid ACP: {error}")
        except Unfit as error:
            return self._outcome(Stop.UNFIT, str(error))
        except ConnectionError:
            return self._outcome(Stop.EXITED)
        finally:
            with suppress(ConnectionError):
                await self._connection.close()

    async def _converse(self) -> Stop:
        opening = asyncio.create_task(self._session.open())
        if not await _is_done(opening, unless=[self._time_is_up], seconds=_SECONDS_TO_OPEN):
            opening.cancel()
            return Stop.SILENT
        opening.result()
        if self._order.prompt is None:
            return Stop.FINISHED

        self._bill.model = self._session.model
        self._bill.has_all_tokens = not self._session.is_opencode  # It counts those of its last request.
        stop = await self._turn(self._order.prompt)
        lacks_answer = self._order.needs_answer and not answer.find(self._progress.last_text)
        if stop == Stop.FINISHED and lacks_answer and self._spent_usd() < self._order.budget_usd:
            return await self._turn(answer.REMINDER)
        return stop

    async def _turn(self, prompt: str) -> Stop:
        self._was_prompted = True
        turn = asyncio.create_task(self._session.prompt(prompt))
        try:
            if not await _is_done(turn, unless=[self._time_is_up, self._cap_is_reached]):
                return await self._cut_short(turn)
        finally:
            self._progress.end_turn()
        result = turn.result()
        self._bill.take_result(result)
        return _STOPS.get(str(result.get("stopReason")), Stop.OWN_LIMIT)

    async def _cut_short(self, turn: asyncio.Task[dict[str, Any]]) -> Stop:
        stop = Stop.CAP if self._cap_is_reached.is_set() else Stop.INTERRUPTED
        with suppress(TimeoutError, RequestError, ConnectionError):
            await self._session.cancel()
            self._bill.take_result(await asyncio.wait_for(turn, _SECONDS_TO_CANCEL))
        return stop

    def _observe(self, event: StreamEvent) -> None:
        if not self._was_prompted or event.message.get("method") != CLIENT_METHODS["session_update"]:
            return
        try:
            update = schema.SessionNotification.model_validate(event.message.get("params")).update
        except ValidationError:  # Agents add kinds of their own.
            return
        self._progress.take(update)
        self._permissions.take_update(update)
        self._bill.take_update(update)
        if isinstance(update, schema.ToolCallStart):
            self._ask_cost()
        if self._progress.is_using_tools and self._spent_usd() >= self._order.budget_usd:
            self._cap_is_reached.set()

    def _ask_cost(self) -> None:
        is_asking = self._asking is not None and not self._asking.done()
        if self._session.is_opencode and not is_asking:
            self._asking = asyncio.create_task(self._session.ask_cost())

    def _spent_usd(self) -> float:
        if self._progress.is_using_tools:
            return self._bill.running_usd + self._uncounted_usd()
        return self._bill.running_usd

    def _uncounted_usd(self) -> float:
        """OpenCode counts a response only once its tools have run. Until then it is taken to cost as the last did."""
        if self._session.is_opencode:
            return self._bill.latest_rise_usd
        return 0.0

    def _cost_usd(self, stop: Stop) -> float | None:
        """None if some of it may have gone uncounted, unless what was counted is over the budget already."""
        usd = self._bill.usd
        got_nothing = not self._progress.was_answered and not usd
        if not self._was_prompted or (got_nothing and stop == Stop.ERROR):
            return 0.0
        if usd is None:
            return None
        is_complete = self._bill.is_current and stop not in (Stop.INTERRUPTED, Stop.EXITED)
        if not is_complete and usd <= self._order.budget_usd:
            return None
        if stop == Stop.CAP:
            return usd + self._uncounted_usd()
        return usd

    def _session_to_resume(self, stop: Stop) -> str:
        """Gemini CLI forgets a turn that was cancelled, along with its tokens."""
        if stop in (Stop.CAP, Stop.INTERRUPTED) and not self._bill.is_current:
            return ""
        return self._session.id_to_resume

    def _outcome(self, stop: Stop, detail: str = "", code: int = 0) -> Outcome:
        has_worked = stop == Stop.FINISHED and self._was_prompted
        return Outcome(
            stop=stop,
            code=code,
            detail=detail,
            program=self._session.program,
            model=self._session.model,
            session=self._session_to_resume(stop),
            was_answered=self._progress.was_answered,
            cost_usd=self._cost_usd(stop),
            reported_usd=self._bill.reported_usd,
            warning=self._bill.warning if has_worked else "",
            answer=answer.find(self._progress.last_text),
            last_text=self._progress.last_text,
            denied=self._permissions.denied,
        )


async def _is_done(task: asyncio.Task[Any], unless: list[asyncio.Event], seconds: float | None = None) -> bool:
    """Wait for a task, but only until one of the events is set."""
    waits = [asyncio.create_task(event.wait()) for event in unless]
    await asyncio.wait([task, *waits], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    for wait in waits:
        wait.cancel()
    return task.done()


def _describe(error: RequestError) -> str:
    """The protocol's libraries put the cause of an internal error under `details`."""
    if isinstance(error.data, dict) and error.data.get("details"):
        return f"{error}: {error.data['details']}"
    return str(error)
