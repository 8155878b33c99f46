"""The server's side of an open experiment. A child process, `holder.py`, holds it and answers over a pipe."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from autoresearchd.base import spawn
from autoresearchd.base.errors import Failure
from autoresearchd.mcp.messages import CANCEL, Message, Request, Step

OnProgress = Callable[[str], Awaitable[None]]

_LONGEST_LINE_BYTES = 4 * 1024 * 1024


class Remote:
    """Starts a holder for each experiment of one project, and sends it one request at a time."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._holder: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._unanswered = 0  # A cancelled request still gets its answer, which the next call must pass over.
        self.is_open = False

    async def open(self, config_file: Path, on_progress: OnProgress, *, takes_idea: bool) -> dict[str, Any]:
        async with self._turn:
            if self.is_open and self._is_holder_running():
                raise Failure(f"{self._name} has an open experiment. End it with log_experiment or abandon_experiment.")
            await self.close()  # The last holder may still be tidying up.
            self._holder = await _start_holder(self._name, config_file, takes_idea=takes_idea)
            self.is_open = True
            self._unanswered = 1  # Starting the holder is the first request.
            return await self._result(on_progress, on_cancel=self._hang_up)

    async def ask(self, request: Request, on_progress: OnProgress) -> dict[str, Any]:
        async with self._turn:
            if not self.is_open:
                raise Failure(f"{self._name} has no experiment open here. Call init_experiment first.")
            self._send(request)
            if request.action == Step.PREVIEW:
                return await self._result(on_progress, on_cancel=self._cancel_preview)
            # A cancelled verdict closes the experiment. Else a client could start it over until it began well.
            return await self._result(on_progress, on_cancel=self._hang_up)

    async def close(self) -> None:
        """Tell the holder to go, and wait until it has tidied up and gone."""
        self._hang_up()
        if self._holder:
            await self._holder.wait()

    def _is_holder_running(self) -> bool:
        return self._holder is not None and self._holder.returncode is None

    async def _result(self, on_progress: OnProgress, on_cancel: Callable[[], None]) -> dict[str, Any]:
        """Wait for the result of the latest request. Raises Failure if the holder answers with an error."""
        try:
            answer = await self._latest_answer(on_progress)
        except asyncio.CancelledError:
            on_cancel()
            raise
        if answer.is_last:
            await self.close()
        if answer.error:
            raise Failure(answer.error)
        return answer.result

    async def _latest_answer(self, on_progress: OnProgress) -> Message:
        while True:
            message = await self._receive()
            if message.progress:
                await on_progress(message.progress)
                continue
            self._unanswered -= 1
            if message.is_last or self._unanswered == 0:
                return message

    def _send(self, request: Request) -> None:
        assert self._holder and self._holder.stdin
        self._holder.stdin.write(msgspec.json.encode(request) + b"\n")
        self._unanswered += 1

    async def _receive(self) -> Message:
        assert self._holder and self._holder.stdout
        line = await self._holder.stdout.readline()
        if line.endswith(b"\n"):
            return msgspec.json.decode(line, type=Message)
        cause = f"The process that held the experiment of {self._name} has ended"
        advice = "Call init_experiment: it saves any edits that were left, and names the file in `unfinished`."
        return Message(error=f"{cause}. {advice}", is_last=True)

    def _cancel_preview(self) -> None:
        assert self._holder
        with suppress(ProcessLookupError):
            self._holder.send_signal(CANCEL)

    def _hang_up(self) -> None:
        """Close the holder's input, which makes it end the experiment."""
        self.is_open = False
        if self._holder and self._holder.stdin:
            self._holder.stdin.close()


async def _start_holder(name: str, config_file: Path, *, takes_idea: bool) -> asyncio.subprocess.Process:
    command = spawn.own_command("hold", "--config", str(config_file))
    if takes_idea:
        command.append("--idea")
    command += ["--", name]
    return await asyncio.create_subprocess_exec(
        *command,
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        limit=_LONGEST_LINE_BYTES,
        start_new_session=True,  # A client kills its server's whole group.
    )
