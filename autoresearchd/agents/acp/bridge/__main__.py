"""Reads an `Order`, starts the agent, talks to it, and prints the `Outcome`. SIGINT says that the time is up."""

import asyncio
import json
import signal
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

import msgspec

from autoresearchd.agents.acp.messages import Activity, Order, Outcome, Stop

_SECONDS_TO_SAVE = 3  # Then we exit, and whatever is left of the agent is killed.


async def main(order: Order) -> None:
    time_is_up = asyncio.Event()
    asyncio.get_running_loop().add_signal_handler(signal.SIGINT, time_is_up.set)
    agent = await asyncio.create_subprocess_exec(
        *order.argv,
        stdin=PIPE,
        stdout=PIPE,
        cwd=order.folder,
        env=order.env,
        start_new_session=True,  # Our SIGINT would kill it before it has reported its cost.
    )
    from autoresearchd.agents.acp.bridge.run import Run  # This takes a second, in which the agent starts too.

    assert agent.stdin and agent.stdout
    run = Run(order, agent.stdin, agent.stdout, time_is_up, on_activity=lambda text: _say(Activity(text)))
    outcome = await run.conduct()
    await _let_go(agent)
    if outcome.stop == Stop.EXITED:
        outcome.code = agent.returncode or 0
    _say(outcome)


async def _let_go(agent: Process) -> None:
    assert agent.stdin
    agent.stdin.close()
    try:
        await asyncio.wait_for(agent.wait(), _SECONDS_TO_SAVE)
    except TimeoutError:
        with suppress(ProcessLookupError):
            agent.kill()


def _say(message: Activity | Outcome) -> None:
    print(json.dumps(msgspec.to_builtins(message)), flush=True)


if __name__ == "__main__":
    asyncio.run(main(msgspec.json.decode(sys.stdin.buffer.read(), type=Order)))
