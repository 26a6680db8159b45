"""Cuts text to a length. Mask it first: half a secret is not recognized."""


def shortened(text: str, chars: int) -> str:
    """For prose and names, where the ellipsis says enough."""
    return text if len(text) <= chars else f"{text[:chars]}…"


def truncated(text: str, chars: int) -> str:
    """For data, where the reader must know how much is missing."""
    rest = len(text) - chars
    return text if rest <= 0 else f"{text[:chars]}… [{rest} more characters]"
