"""All that a diagnosis takes from Spark's REST API. What cannot be had is noted, never raised."""

import asyncio
from dataclasses import dataclass, field

from appliance.clusters.backend import Backend
from appliance.diagnosis.deadline import Deadline
from appliance.diagnosis.facts.gathering import gather
from appliance.diagnosis.facts.model import Facts
from appliance.diagnosis.failures.recorded import Recorded, read_recorded
from appliance.diagnosis.rulebook import Rulebook
from appliance.diagnosis.slowness.analysis import Slowness, analyze
from appliance.errors import ApplianceError
from appliance.masking import Masker


@dataclass
class SparkReading:
    facts: Facts | None = None
    slowness: Slowness | None = None
    recorded: Recorded | None = None
    not_checked: list[str] = field(default_factory=list)


async def read_spark(
    backend: Backend, app_id: str, rulebook: Rulebook, masker: Masker, deadline: Deadline
) -> SparkReading:
    try:
        api, _ = await asyncio.gather(backend.spark(app_id), rulebook.ready())
    except ApplianceError as error:
        return SparkReading(not_checked=[f"Performance, stages and executors: {error.message}"])
    reading = SparkReading()

    async def speed() -> list[str]:
        try:
            reading.facts = facts = await deadline.bound(gather(api))
        except ApplianceError as error:
            return [f"Performance: {error.message}"]
        reading.slowness = await analyze(api, facts, backend.cluster, rulebook.slowness, masker)
        return reading.slowness.not_checked

    async def failures() -> list[str]:
        try:
            reading.recorded = await deadline.bound(read_recorded(api))
        except ApplianceError as error:
            return [f"Failed stages and lost executors: {error.message}"]
        return reading.recorded.outages

    of_speed, of_failures = await asyncio.gather(speed(), failures())
    reading.not_checked = [*of_failures, *of_speed]
    return reading
