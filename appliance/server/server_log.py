"""The server log: readable on the terminal, JSON in a rotated file, masked in both."""

import logging
import os
import sys
import traceback
from collections.abc import Callable
from typing import TYPE_CHECKING

import orjson
from loguru import logger

from appliance import limits
from appliance.masking import Masker
from appliance.state.folder import StateFolder

if TYPE_CHECKING:
    from loguru import Record

TERMINAL = "<dim>{time:HH:mm:ss}</dim> <level>{level: <7}</level> {message}{extra[trace]}\n"
CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


class _FromStandardLogging(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        logger.opt(exception=record.exc_info).log(record.levelname, record.getMessage())


def configure(state: StateFolder, level: str, masker: Callable[[], Masker]) -> None:
    def mask(record: "Record") -> None:
        record["message"] = masker().text(record["message"]).translate(CONTROLS)
        trace = ""
        if record["exception"]:
            trace = masker().text("".join(traceback.format_exception(*record["exception"])))
            record["exception"] = None
        fields = {
            "time": record["time"].isoformat(),
            "level": record["level"].name,
            "message": record["message"],
            **record["extra"],
            **({"exception": trace} if trace else {}),
        }
        record["extra"]["json"] = orjson.dumps(fields, default=str).decode()
        record["extra"]["trace"] = "".join(f"\n    {line}" for line in trace.splitlines())

    logger.remove()
    logger.configure(patcher=mask)
    logger.add(sys.stderr, level=level, format=lambda _: TERMINAL, diagnose=False)
    logger.add(
        state.subfolder("logs") / "appliance.log",
        level=level,
        format=lambda _: "{extra[json]}\n",
        diagnose=False,
        rotation=limits.SERVER_LOG_BYTES,
        retention=limits.SERVER_LOG_FILES,
        watch=True,  # Another appliance on this state folder may have rotated it.
        opener=lambda path, flags: os.open(path, flags, 0o600),
    )
    logging.basicConfig(handlers=[_FromStandardLogging()], level=logging.WARNING, force=True)
