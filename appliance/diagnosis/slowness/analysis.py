"""The way in: from Spark's REST API to findings."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from appliance.config.cluster import Cluster
from appliance.diagnosis.facts.model import Facts
from appliance.diagnosis.report import Finding
from appliance.diagnosis.slowness.engine import Engine
from appliance.diagnosis.slowness.profile import profile
from appliance.diagnosis.slowness.rule import SlownessRule
from appliance.limits import KB
from appliance.masking import Masker
from appliance.upstream.answer_cache import Answer
from appliance.upstream.history import SparkApi

ANSWER_BYTES = 64 * KB


@dataclass(frozen=True)
class Slowness:
    """Shared between callers: copy a part before changing it."""

    findings: list[Finding]
    profile: dict[str, Any] | None
    not_checked: list[str]


async def analyze(
    api: SparkApi, facts: Facts, cluster: Cluster, rules: Sequence[SlownessRule], masker: Masker
) -> Slowness:
    """`facts` are those of `api`."""

    def judge() -> Slowness:
        verdict = Engine(rules, cluster, masker).judge(facts)
        not_checked = [*facts.outages, *facts.gaps, *verdict.broken]
        return Slowness(verdict.findings, profile(facts, masker), not_checked)

    async def produce() -> Answer:
        slowness = await asyncio.to_thread(judge)
        # Keeping the inputs alive keeps their ids, which are the key, from being used again.
        return Answer((slowness, inputs), ANSWER_BYTES, final=facts.whole)

    inputs = (cluster, masker, *rules)
    kept: tuple[Slowness, object] = await api.derive(("slowness", *map(id, inputs)), produce)
    return kept[0]
