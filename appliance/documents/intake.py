"""The first step of either task: from files to passages, naming each file that gives none."""

from pathlib import Path

from appliance import limits
from appliance.documents.job import Document, Job
from appliance.documents.worker import Tripped, Worker
from appliance.errors import InvalidArgument, TimedOut, TooLarge

STEP = "read"
FAULTS_OF_A_FILE = (InvalidArgument, TooLarge, TimedOut, Tripped)
"""Any other, such as a full disk, fails the run: skipping would leave out a sound file."""


async def read_documents(job: Job) -> list[Document]:
    documents: list[Document] = []
    skipped: list[dict[str, str]] = []
    warnings: list[str] = []
    room = limits.DOCUMENT_PASSAGES
    # Parsers get a process of their own, which is never told a secret.
    async with Worker() as parser:
        for source, file in job.inputs.items():
            try:
                document, left_out = await _read(job, parser, source, file, room)
            except FAULTS_OF_A_FILE as error:
                skipped.append({"source": source, "reason": error.message})
                continue
            documents.append(document)
            room -= document.passages
            warnings += [f"{source}: {warning}" for warning in left_out]
    result = {"files": len(documents), "passages": limits.DOCUMENT_PASSAGES - room}
    failed = bool(skipped and not documents)
    if skipped and not failed:
        warnings.insert(0, f"Skipped {len(skipped)} of {len(job.inputs)} files: see skipped.")
    await job.desk.record(
        STEP,
        status="failed" if failed else "succeeded",
        result=result | ({"skipped": skipped} if skipped else {}),
        warnings=warnings,
    )
    if failed:
        reasons = " ".join(f"{file['source']}: {file['reason']}" for file in skipped)
        raise InvalidArgument(
            f"No file could be read. {reasons}", "Upload them again as each reason says."
        )
    return documents


async def _read(
    job: Job, parser: Worker, source: str, file: Path, room: int
) -> tuple[Document, list[str]]:
    parts, output = file.with_suffix(".parts"), file.with_suffix(".passages")
    left_out = await parser.ask("reading.formats:extract", source=source, file=file, output=parts)
    found = await job.worker.ask(
        "splitting:split", parts=parts, output=output, secrets=list(job.revision.secrets), room=room
    )
    return Document(source, output, **found), left_out
