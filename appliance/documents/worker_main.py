"""The worker's process: one JSON line in, one out, until its parent hangs up."""

import os
import pkgutil
import resource
import signal
import sys
from typing import Any

import orjson

from appliance.errors import ApplianceError, TooLarge
from appliance.state.disk import disk_faults


def main(memory: int, niceness: int) -> None:
    os.nice(niceness)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    replies = os.dup(1)
    os.dup2(2, 1)  # What a library prints must not pass for a reply.
    with os.fdopen(replies, "wb") as parent:
        for line in sys.stdin.buffer:
            function, seconds, arguments = orjson.loads(line)
            signal.alarm(int(seconds) + 5)  # In case the parent is no longer there to kill it.
            parent.write(orjson.dumps(_reply(function, arguments)) + b"\n")
            parent.flush()
            signal.alarm(0)


def _reply(function: str, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        with disk_faults("work on the documents"):
            return {"result": pkgutil.resolve_name(f"{__package__}.{function}")(**arguments)}
    except ApplianceError as error:
        return error.body()
    except (MemoryError, RecursionError):
        return TooLarge("It is too large or too deeply nested.", "Send less at once.").body()
    except Exception as error:
        return {"raised": f"{type(error).__name__}: {error}"}


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
