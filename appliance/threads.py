"""Keeps long work off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


async def in_thread_if(is_long: bool, work: Callable[..., T], *arguments: object) -> T:
    """Short work runs in place, since the handover to a thread would cost more than it does."""
    return await asyncio.to_thread(work, *arguments) if is_long else work(*arguments)
