"""Counts a request's JSON values as it arrives. Parsed, `[],` takes twenty times its size."""

from appliance import limits
from appliance.errors import TooLarge


class ValueCounter:
    def __init__(self) -> None:
        self.count = 0
        """Commas and opening brackets outside strings: one before each value."""
        self._in_string = False
        self._backslash = b""

    def add(self, chunk: bytes) -> None:
        """Raises TooLarge."""
        chunk = self._backslash + chunk
        if b"\\" in chunk:
            chunk = chunk.replace(b"\\\\", b"").replace(b'\\"', b"")
        self._backslash = b"\\" if chunk.endswith(b"\\") else b""
        pieces = chunk.split(b'"') if b'"' in chunk else [chunk]
        outside = b"".join(pieces[self._in_string :: 2])
        self._in_string ^= len(pieces) % 2 == 0
        self.count += sum(map(outside.count, b",[{"))
        if self.count > limits.REQUEST_VALUES:
            raise TooLarge(
                f"The request holds over {limits.REQUEST_VALUES:,} JSON values.",
                "Send fewer, or upload the data as a file.",
            )
