import asyncio
from contextlib import suppress
from typing import Annotated, Literal

from pybase64 import b64decode
from pydantic import BeforeValidator, Field

from appliance.errors import InvalidArgument
from appliance.runtime.call import Call
from appliance.tools.declaration import Arguments, Result, tool

Encoding = Annotated[
    Literal["utf-8", "base64"],
    BeforeValidator(lambda name: str(name).lower().replace("utf8", "utf-8")),
]


class Input(Arguments):
    path: str = Field(description="Relative, such as jobs/etl.py")
    content: str
    encoding: Encoding = "utf-8"


class Output(Result):
    path: str
    size: int
    sha256: str


@tool("upload", idempotent=True)
async def upload_file(call: Call, args: Input) -> Output:
    """Store a script, jar or data file (up to 64 MB; base64 for binary), then use the returned
    path in spark_submit's args. Replacing a file does not change jobs already submitted."""
    content = await asyncio.to_thread(_decode, args)
    upload = await call.services.uploads.write(call.agent.id, args.path, content)
    return Output(path=upload.path, size=upload.size, sha256=upload.sha256)


def _decode(args: Input) -> bytes:
    """Python's own base64 is slower, and holds up every other call while it works."""
    try:
        if args.encoding == "utf-8":
            return args.content.encode()
        with suppress(ValueError):  # The usual form needs no copy of up to 85 MB.
            return b64decode(args.content, validate=True)
        # Wrapped lines, the URL-safe alphabet and missing padding are all in common use.
        text = args.content.encode("ascii").translate(bytes.maketrans(b"-_", b"+/"), b" \t\r\n")
        text = text.rstrip(b"=")
        return b64decode(text + b"=" * (-len(text) % 4), validate=True)
    except ValueError:
        raise InvalidArgument(
            f"content is not valid {args.encoding}.",
            "Send text as it is, and binary files as base64 with encoding='base64'.",
        ) from None
