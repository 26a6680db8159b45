from typing import Any
from weakref import WeakKeyDictionary

from cachetools import cached

from appliance.clusters.backend import Backend
from appliance.runtime.call import Call
from appliance.tools.declaration import Arguments, Result, tool


class Input(Arguments):
    pass


class Output(Result):
    clusters: list[dict[str, Any]]


READING = {
    *("id", "name", "description", "type", "is_active", "auth_type"),
    *("rm_url", "shs_url", "log_server_url", "url_allowlist", "analyzer"),
}
SUBMITTING = {"default_submit_args", "rate_limit_per_min", "submit_policy", "work_dir"}


@tool("read", read_only=True)
async def list_clusters(call: Call, args: Input) -> Output:
    """Start here: the clusters you may use, what each can do, its default arguments and limits."""
    return Output(clusters=[_describe(call.snapshot.backends[c.id]) for c in call.clusters])


@cached(WeakKeyDictionary(), key=lambda backend: backend)
def _describe(backend: Backend) -> dict[str, Any]:
    shown = READING | SUBMITTING if "submit" in backend.capabilities else READING
    fields = backend.cluster.model_dump(mode="json", include=shown, exclude_none=True)
    described = {key: value for key, value in fields.items() if value not in ([], {})}
    return described | {"capabilities": backend.capabilities if backend.cluster.is_active else ()}
