"""Vectors as they are stored: a byte per dimension, which is a quarter as much to read."""

import sqlite3
from typing import Any

import numpy as np
import orjson

CACHED_ROWS = 64
"""As floats, this many still fit the processor's cache."""


def packed(vector: list[float]) -> bytes:
    exact = np.array(vector)
    values = np.rint(exact / (np.abs(exact).max() or 1) * 127)
    return np.array((np.linalg.norm(values) or 1, values), _layout(len(vector))).tobytes()


def nearest(db: sqlite3.Connection, query: list[float], count: int) -> dict[int, float]:
    """Passages with their cosine similarity, the nearest first."""
    direction = (np.array(query) / (np.linalg.norm(query) or 1)).astype(np.float32)
    ids: list[int] = []
    scores = [np.empty(0, np.float32)]
    layout = _layout(len(query))
    for passages, vectors in db.execute("SELECT passages, vectors FROM blocks"):
        ids += orjson.loads(passages)
        block = np.frombuffer(vectors, layout)
        for start in range(0, len(block), CACHED_ROWS):
            rows = block[start : start + CACHED_ROWS]
            # A product for each row: for a whole matrix, BLAS would start threads of its own.
            values = rows["values"].astype(np.float32)[:, np.newaxis]
            scores.append((values @ direction)[:, 0] / rows["length"])
    similarity = np.concatenate(scores)
    best = np.argsort(-similarity, kind="stable")[:count]
    return {ids[row]: float(similarity[row]) for row in best if similarity[row] > 0}


def _layout(dimensions: int) -> np.dtype[Any]:
    return np.dtype([("length", "<f4"), ("values", "i1", (dimensions,))])
