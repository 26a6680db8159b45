"""A job's output. In local mode the driver is the only executor, so one log serves for both."""

import asyncio
import os
from contextlib import suppress
from functools import partial
from typing import cast

from appliance.clusters.local.folder import JobFolder, Stream
from appliance.clusters.logs.query import DRIVER, LogContainer, LogFile, LogQuery, Logs
from appliance.clusters.logs.selection import select
from appliance.masking import Masker
from appliance.upstream.logs.tail import Tail

SOURCE = "local"
ONE_PROCESS = "In local mode the driver runs the tasks too: this is its log."
OUTPUT_LOST = "Some output is missing: the appliance could not write it to its disk."


async def read_logs(job: JobFolder, query: LogQuery, masker: Masker) -> Logs:
    if not query.containers:
        return Logs(containers=[LogContainer(container=DRIVER)], files=[])

    async def tail(stream: str, count: int) -> Tail:
        return await asyncio.to_thread(read_tail, job, cast(Stream, stream), count)

    files = [
        await select(LogFile(container=DRIVER, stream=stream), partial(tail, stream), query, masker)
        for stream in query.streams
    ]
    notes = [] if query.containers == (DRIVER,) else [ONE_PROCESS]
    if lost := await asyncio.to_thread(job.output_lost.exists):
        notes.append(OUTPUT_LOST)
    return Logs(files=files, partial=lost or None, note=" ".join(notes) or None)


def read_tail(job: JobFolder, stream: Stream, count: int) -> Tail:
    data, size, seen = b"", 0, set()
    for part in reversed(job.log_parts(stream)):
        with suppress(FileNotFoundError), part.open("rb") as file:
            info = os.fstat(file.fileno())
            if info.st_ino not in seen:  # It may have been rotated since the last look.
                seen.add(info.st_ino)
                wanted = min(count - len(data), info.st_size)
                data = os.pread(file.fileno(), wanted, info.st_size - wanted) + data
                size += info.st_size
    return Tail(data, size, SOURCE)


def last_lines(job: JobFolder, stream: Stream, count: int) -> str:
    """Whole lines only: half a line could hold half a secret, which masking would miss."""
    unfinished = job.is_running()
    tail = read_tail(job, stream, count)
    text = tail.data.decode(errors="replace")
    if unfinished:
        text = text[: text.rfind("\n") + 1]
    return text if tail.whole else text.partition("\n")[2]
