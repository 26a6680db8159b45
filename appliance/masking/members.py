"""Finds the secrets among the members of an object: `"secrets": {"db": "x"}`, or that in YAML."""

from collections.abc import Iterator

from appliance.masking.mention import Mention
from appliance.masking.names import holds_secrets, is_secret_member, is_secret_value
from appliance.masking.scanning import BREAK, GAP, QUOTE, Span, matcher
from appliance.masking.values import BLOCK, in_quotes

METADATA_BYTES = 16 * 1024
"""How far from a Kubernetes Secret's `kind` its `data` may start."""

_OPENS_OBJECT = matcher(rf"{QUOTE}? ?[:=]{GAP}(?=(?:\[{GAP})?\{{)")
_NEXT_PART = matcher(
    r"(?:[\s,:\d.+-]|\\[nrt]|true|false|null|none)*+"
    rf"(?:(?P<opens>[{{\[])|(?P<closes>[}}\]])|(?P<quote>{QUOTE}))"
)
_ENDS_KEY = matcher(rf"{QUOTE} ?:")
_OPENS_BLOCK = matcher(rf":[ \t]*+(?={BREAK})")
_MARGIN = matcher(r'[\n"]( *+(?:- )?)\Z')  # Of a line, or of the first line in a JSON string
_BLOCK_LINE = matcher(rf"(?:{BREAK})++( *+)(?:- )?(?:([\w./-]++): ++)?([^\r\n]*+)")
_KIND = matcher(rf"kind{QUOTE}? ?: ?{QUOTE}?$")
_VERSION_FOLLOWS = matcher(rf"{QUOTE}?,?{GAP}{QUOTE}?apiVersion")
_DATA = matcher(rf"\b(?:string)?data(?={QUOTE}? ?:)")


class Members:
    """Is asked about one text's mentions in order, and reads no part of it twice."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._read_until = 0
        self._manifest_end = 0

    def secrets(self, mention: Mention, start: int, end: int) -> Iterator[Span]:
        if mention.name == "Secret" and _KIND.search(mention.before):
            members = self._of_manifest(start, end)
        elif holds_secrets(mention.name) and start >= self._read_until:
            members = (span for key, span in self._of(mention, end) if is_secret_member(key))
        else:
            return
        for first, last in members:
            if is_secret_value("", self._text[first:last].decode("latin-1")):
                yield first, last

    def _of_manifest(self, start: int, end: int) -> Iterator[Span]:
        """A manifest reaches from its `apiVersion` to the next, and `kind` may follow `data`."""
        text = self._text
        if start < self._manifest_end:
            return
        if version := _VERSION_FOLLOWS.match(text, end):
            at = end = version.end()
        elif (at := text.rfind(b"apiVersion", self._manifest_end, start)) < 0:
            at = end
        limit = min(end + METADATA_BYTES, len(text))
        following = text.find(b"apiVersion", end, limit)
        self._manifest_end = following if following >= 0 else limit
        while data := _DATA.search(text, at, self._manifest_end):
            self._read_until = data.end()
            yield from (span for _, span in self._of(Mention.at(text, *data.span()), data.end()))
            at = self._read_until
        self._manifest_end = max(at, self._manifest_end)

    def _of(self, mention: Mention, end: int) -> Iterator[tuple[str, Span]]:
        """Each string at any depth, with the key nearest to it."""
        if opening := _OPENS_OBJECT.match(self._text, end):
            yield from self._in_braces(opening.end())
        elif (opening := _OPENS_BLOCK.match(self._text, end)) and (
            margin := _MARGIN.search(mention.before)
        ):
            yield from self._indented(opening.end(), len(margin[1]))

    def _in_braces(self, at: int) -> Iterator[tuple[str, Span]]:
        text, key, depth = self._text, "", 0
        while part := _NEXT_PART.match(text, at):
            at = self._read_until = part.end()
            if not (quote := part["quote"]):
                depth += 1 if part["opens"] else -1
                if not depth:
                    return
            elif string := in_quotes(quote).match(text, at):
                if _ENDS_KEY.match(text, string.end()):
                    key = string[0].decode("latin-1")
                else:
                    yield key, string.span()
                if not text.startswith(quote, string.end()):
                    return
                at = string.end() + len(quote)

    def _indented(self, at: int, margin: int) -> Iterator[tuple[str, Span]]:
        while (line := _BLOCK_LINE.match(self._text, at)) and len(line[1]) > margin:
            block = BLOCK.match(self._text, line.start(3))
            at = self._read_until = (block or line).end()
            if line[2] and not line[3].isdigit():
                yield line[2].decode(), block.span(2) if block else line.span(3)
