"""The server's end of the line to one experiment's holder."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from autoresearchd.base import spawn
from autoresearchd.base.errors import Failure
from autoresearchd.mcp.messages import CANCEL, Message, Request

OnProgress = Callable[[str], Awaitable[None]]

_LONGEST_LINE = 1 << 22


class Remote:
    def __init__(self, name: str) -> None:
        self._name = name
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._unanswered = 0  # A cancelled request still gets its answer, which the next call must pass over.
        self.is_open = False

    async def open(self, config_file: Path, on_progress: OnProgress, *, takes_idea: bool) -> dict[str, Any]:
        async with self._turn:
            if self.is_open and self._process and self._process.returncode is None:
                raise Failure(f"{self._name} has an open experiment. End it with log_experiment or abandon_experiment.")
            await self.close()  # The last one may still be tidying up.
            self._process = await asyncio.create_subprocess_exec(
                *spawn.own_command("hold", "--config", str(config_file), *["--idea"] * takes_idea, "--", self._name),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                limit=_LONGEST_LINE,
                start_new_session=True,  # A client kills its server's whole group.
            )
            self.is_open, self._unanswered = True, 1
            return await self._answer(on_progress, on_cancel=self._hang_up)

    async def ask(self, request: Request, on_progress: OnProgress) -> dict[str, Any]:
        """A cancelled verdict closes the experiment, or one could be begun again until it began well."""
        async with self._turn:
            if not self.is_open:
                raise Failure(f"{self._name} has no experiment open here. Call init_experiment first.")
            assert self._process and self._process.stdin
            self._process.stdin.write(msgspec.json.encode(request) + b"\n")
            self._unanswered += 1
            return await self._answer(on_progress, self._cancel if request.action == "preview" else self._hang_up)

    async def close(self) -> None:
        """Returns once the holder has tidied up and gone."""
        self._hang_up()
        if self._process:
            await self._process.wait()

    async def _answer(self, on_progress: OnProgress, on_cancel: Callable[[], None]) -> dict[str, Any]:
        try:
            while True:
                message = await self._receive()
                self._unanswered -= not message.progress
                if message.progress:
                    await on_progress(message.progress)
                elif message.is_last or not self._unanswered:
                    break
        except asyncio.CancelledError:
            on_cancel()
            raise
        if message.is_last:
            await self.close()
        if message.error:
            raise Failure(message.error)
        return message.result

    async def _receive(self) -> Message:
        assert self._process and self._process.stdout
        if (line := await self._process.stdout.readline()).endswith(b"\n"):
            return msgspec.json.decode(line, type=Message)
        cause = f"The process that held the experiment of {self._name} has ended"
        step = "Call init_experiment: it saves any edits that were left, and names the file in `unfinished`."
        return Message(error=f"{cause}. {step}", is_last=True)

    def _cancel(self) -> None:
        assert self._process
        with suppress(ProcessLookupError):
            self._process.send_signal(CANCEL)

    def _hang_up(self) -> None:
        self.is_open = False
        if self._process and self._process.stdin:
            self._process.stdin.close()
