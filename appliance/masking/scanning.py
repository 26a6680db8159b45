"""RE2 over bytes. Every search through a whole text goes through it, so time stays linear."""

import re
from collections.abc import Iterable
from typing import Any

import re2

Span = tuple[int, int]
Pattern = re.Pattern[bytes]

QUOTE = r"""(?:\\{0,7}["']|&quot;|&#34;|&#39;)"""
"""Also as it looks inside JSON strings, or in HTML."""
GAP = r"(?:\s|\\[nrt]){0,200}+"
BREAK = r"\r{0,5}+\n"
"""Also as `with_real_breaks` writes an escaped CRLF."""
WIDE_COLON = "\N{FULLWIDTH COLON}"


def scanner(pattern: str | bytes, *, longest: bool = False) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.longest_match = longest
    options.max_mem = 64 << 20  # A ceiling: thousands of configured values must fit the automaton.
    return re2.compile(pattern.encode() if isinstance(pattern, str) else pattern, options)


def matcher(pattern: str) -> Pattern:
    """For what RE2 cannot say. It runs only where a scanner stopped, and must not backtrack far."""
    return re.compile(pattern.encode(), re.IGNORECASE)


def any_of(literals: Iterable[bytes]) -> bytes:
    return b"|".join(re2.escape(literal) for literal in sorted(literals))
