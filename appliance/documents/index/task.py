"""The task `knowledge_base`."""

import asyncio
from collections.abc import Sequence
from functools import partial
from typing import Any

from appliance.config.model import Model, models_for
from appliance.documents.embedding import Embedder, Space
from appliance.documents.index.shelf import Shelf
from appliance.documents.job import Document, Job
from appliance.upstream.models import ModelFailed

STEP = "knowledge_base"
BATCH = 31
"""With the probe, the 32 texts that some endpoints take at most."""
WRITE_SECONDS = 1800


class Update:
    def __init__(self, job: Job, shelf: Shelf, embedder: Embedder, name: str) -> None:
        self._job = job
        self._shelf = shelf
        self._embedder = embedder
        self._name = name
        self._warnings: list[str] = []

    async def apply(self, documents: list[Document], remove: Sequence[str]) -> None:
        async with self._shelf.lock(self._name):
            await asyncio.to_thread(self._shelf.check_may_write, self._name, self._job.agent)
            begun = await self._draft(
                "begin",
                index=self._shelf.path(self._name),
                maker=self._job.agent,
                documents=documents,
                remove=remove,
            )
            unread = self._job.inputs.keys() - {document.source for document in documents}
            if stale := sorted(unread.intersection(begun["kept"])):
                self._warnings.append(f"Skipped files keep their old passages: {', '.join(stale)}.")
            model = await self._embed(begun["space"] and Space(**begun["space"]))
            version = self._job.scratch / "index.db"
            totals = await self._draft("finish", output=version)
            kept = version if totals["files"] else None
            publish = partial(self._shelf.put, self._name, self._job.agent, kept)
            report = self._report(totals, begun["changes"], model)
            await self._job.desk.conclude(STEP, publish, **report)

    async def _embed(self, stored: Space | None) -> Model | None:
        """The model that every passage now has a vector of."""
        for model in models_for("embedding", self._job.revision.models):
            try:
                space, _ = await self._embedder.embed(model, "passage", ["A first request."])
                all_again = not (stored and stored.holds(space))
                await self._embed_with(model, space, all_again)
            except ModelFailed as error:
                self._warnings.append(error.message)
                await self._draft("settle_vectors", space=None, all_again=False)
                continue
            await self._draft("settle_vectors", space=space, all_again=all_again)
            if stored and all_again:
                self._warnings.append(
                    f"The index's vectors were of another model ({stored.model}), "
                    f"so {model.id} made them all again."
                )
            return model
        return None

    async def _embed_with(self, model: Model, space: Space, all_again: bool) -> None:
        last = 0
        while rows := await self._draft(
            "texts_after", passage=last, count=BATCH, all_again=all_again
        ):
            ids, texts = zip(*rows, strict=True)
            now, vectors = await self._embedder.embed(model, "passage", texts)
            if not space.holds(now):
                raise ModelFailed(model, "its vectors changed during the run.")
            await self._draft("add_vectors", passages=ids, vectors=vectors)
            last = ids[-1]

    async def _draft(self, function: str, **arguments: Any) -> Any:
        draft = self._job.scratch / "draft.db"
        return await self._job.worker.ask(
            f"index.draft:{function}", WRITE_SECONDS, draft=draft, **arguments
        )

    def _report(
        self, totals: dict[str, int], changes: dict[str, int], model: Model | None
    ) -> dict[str, Any]:
        result: dict[str, Any] = {"index": self._name, **totals}
        result |= {change: files for change, files in changes.items() if files}
        note = f"Search it with search_documents and index={self._name!r}."
        if not totals["files"]:
            note = "No file is left, so the index is deleted."
        elif model:
            result |= {"search": "hybrid", "embedding_model": model.id}
        elif not models_for("embedding", self._job.revision.models):
            result["search"] = "keyword"
            note = f"No embedding model is configured, so the index is keyword-only. {note}"
        else:
            result["search"] = "hybrid" if totals["vectors"] else "keyword"
            note = (
                f"No embedding model worked, so {totals['passages'] - totals['vectors']} passages "
                f"are keyword-only until the next update. {note}"
            )
        return {"result": result, "note": note, "warnings": self._warnings}
