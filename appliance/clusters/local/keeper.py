"""The small process that stays with one job: it keeps its output, its limits and its exit code.

It runs apart from the appliance, so the job and its outcome survive a restart. Its one argument is
the job's folder. The command arrives on stdin, as it may hold secrets that must not reach the disk.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO

from appliance import limits
from appliance.clusters.local import lifeline
from appliance.clusters.local.folder import End, JobFolder, Stream, remove_tree

GRACE_SECONDS = 12
POLL_SECONDS = 0.1
MEASURE_SECONDS = 5


def keep(job: JobFolder, argv: list[str], env: dict[str, str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: job.kill_request.touch())
    pipe = subprocess.PIPE
    child = lifeline.spawn(
        argv, env, job.workspace.work, stdout=pipe, stderr=pipe, grace_seconds=GRACE_SECONDS
    )
    recorders = [
        threading.Thread(target=_record, args=(job, stream, source), daemon=True)
        for stream, source in (("stdout", child.stdout), ("stderr", child.stderr))
    ]
    for recorder in recorders:
        recorder.start()

    over_limit = _watch(job, child)
    stopped = child.poll() is None
    if stopped:
        # On SIGTERM Spark still closes its event log.
        child.terminate()
        with suppress(subprocess.TimeoutExpired):
            child.wait(GRACE_SECONDS)
    ended = time.time()
    lifeline.end(child)
    for recorder in recorders:
        recorder.join(2)  # A process that left the session may hold the pipe for ever.

    code = child.returncode if child.returncode >= 0 else 128 - child.returncode
    remove_tree(job.workspace.scratch)
    killed = stopped and not over_limit and code != 0
    job.write_end(End(code, ended, job.size(), killed, over_limit))


def _record(job: JobFolder, stream: Stream, source: IO[bytes]) -> None:
    older, current = job.log_parts(stream)
    while chunk := os.read(source.fileno(), 64 * limits.KB):
        try:
            if current.exists() and current.stat().st_size >= limits.LOCAL_LOG_BYTES:
                current.replace(older)
            with current.open("ab") as file:
                file.write(chunk)
        except OSError:  # A full disk costs output, but must not block the job.
            with suppress(OSError):
                job.output_lost.touch()


def _watch(job: JobFolder, child: subprocess.Popen[bytes]) -> str | None:
    """Returns when the job ends or must be stopped, with the limit that it passed, if any."""
    started = measured = time.monotonic()
    while child.poll() is None and not job.kill_request.exists() and job.lock.exists():
        time.sleep(POLL_SECONDS)
        if time.monotonic() - started > limits.LOCAL_JOB_SECONDS:
            return f"ran for more than {limits.LOCAL_JOB_SECONDS // 3600} hours"
        if time.monotonic() - measured > MEASURE_SECONDS:
            if job.size() > limits.LOCAL_JOB_BYTES:
                return f"wrote more than {limits.LOCAL_JOB_BYTES // limits.GB} GB"
            measured = time.monotonic()
    return None


if __name__ == "__main__":
    keep(JobFolder(Path(sys.argv[1])), **json.load(sys.stdin))
