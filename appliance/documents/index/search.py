"""Ranks an index's passages by keywords and by meaning, and fuses the two rankings."""

import asyncio
import sqlite3
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import orjson

from appliance import limits
from appliance.config.model import Model
from appliance.documents.embedding import Embedder, Space, Vector
from appliance.documents.index.file import check_version
from appliance.documents.index.keywords import best_matches
from appliance.documents.passage import Passage
from appliance.upstream.models import ModelFailed

CANDIDATES = 100
FUSION_CONSTANT = 10
"""Of reciprocal rank fusion. It is low so that the best of one ranking, such as the only passage
with an error's exact name, is not buried under those that are middling in both."""


@dataclass(frozen=True)
class Found:
    matches: list[dict[str, Any]]
    model: str | None
    """The embedding model that was used."""
    notes: list[str]


async def search(
    db: sqlite3.Connection, query: str, limit: int, models: Sequence[Model], embedder: Embedder
) -> Found:
    space, unembedded = await asyncio.to_thread(_vectors_in, db)
    notes: list[str] = []
    by_keywords, embedded = await asyncio.gather(
        asyncio.to_thread(best_matches, db, query, CANDIDATES),
        _embed(query, space, models, embedder, notes),
    )
    model_id, vector = embedded or (None, None)
    if embedded and unembedded:
        notes.append(f"{unembedded} passages are keyword-only until the next update.")
    elif not embedded:
        notes.append(f"Keyword-only: {_why_not_by_meaning(space, models)}")
    return Found(await asyncio.to_thread(_fused, db, by_keywords, vector, limit), model_id, notes)


def _why_not_by_meaning(space: Space | None, models: Sequence[Model]) -> str:
    if not models:
        return "no embedding model is configured."
    if not space:
        return "the index has no vectors until its maker updates it."
    return (
        f"the model of the index's vectors, {space.model}, is not available. "
        "If it was changed, an update by the index's maker makes the vectors again."
    )


async def _embed(
    query: str, space: Space | None, models: Sequence[Model], embedder: Embedder, notes: list[str]
) -> tuple[str, Vector] | None:
    if not space:
        return None
    for model in (model for model in models if model.model == space.model):
        seconds = min(model.timeout_seconds, limits.SEARCH_EMBEDDING_SECONDS)
        hurried = model.model_copy(update={"timeout_seconds": seconds})
        try:
            now, (vector,) = await embedder.embed(
                hurried, "query", [query[: limits.PASSAGE_CHARACTERS]]
            )
        except ModelFailed as error:
            notes.append(error.message)
            continue
        if space.holds(now):
            return model.id, vector
        notes.append(f"Model {model.id} now gives other vectors than those in the index.")
    return None


def _vectors_in(db: sqlite3.Connection) -> tuple[Space | None, int]:
    check_version(db)
    space, passages, vectors = db.execute("SELECT space, passages, vectors FROM about").fetchone()
    return Space(**orjson.loads(space)) if vectors else None, passages - vectors


def _fused(
    db: sqlite3.Connection, by_keywords: list[int], vector: Vector | None, limit: int
) -> list[dict[str, Any]]:
    rankings = [by_keywords]
    similarity: dict[int, float] = {}
    if vector:
        from appliance.documents.index.vectors import nearest  # Keywords alone need no numpy.

        similarity = nearest(db, vector, CANDIDATES)
        rankings.append(list(similarity))
    scores: defaultdict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, id_ in enumerate(ranking):
            scores[id_] += FUSION_CONSTANT / (FUSION_CONSTANT + rank) / len(rankings)
    matches: dict[str, dict[str, Any]] = {}
    for id_ in sorted(scores, key=lambda id_: -scores[id_]):
        source, *fields = db.execute(
            "SELECT source, text, section, page, line FROM passages WHERE id = ?", (id_,)
        ).fetchone()
        passage = Passage(*fields)
        match = {**passage.place(source), "text": passage.text, "score": round(scores[id_], 3)}
        if id_ in similarity:
            match["similarity"] = round(similarity[id_], 2)
        matches.setdefault(f"{passage.section}\n{passage.text}", match)  # Copies would crowd.
        if len(matches) == limit:
            break
    return list(matches.values())
