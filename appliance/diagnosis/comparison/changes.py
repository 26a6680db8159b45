"""The differences that can explain a regression: data, plans and settings."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from appliance.diagnosis import units
from appliance.diagnosis.facts.model import Facts, Query, Stage
from appliance.diagnosis.slowness.wording import quote
from appliance.masking import Masker

GROWTH = 1.25
MIB = 2**20
# Spark, YARN and the appliance give these a new value in every run.
PER_RUN_SETTINGS = re.compile(
    r"spark\.(app\.|driver\.(host|port|appUIAddress)|executor\.id|fileserver\.|repl\.|ui\."
    r"|org\.apache\.|yarn\.(app\.|tags|dist\.|cache\.|secondary\.|stagingDir)"
    r"|(files|jars|archives)$|submit\.pyFiles|eventLog\.|local\.dir|sql\.warehouse\.dir"
    r"|executorEnv\.(PYTHONPATH|PYTHONHASHSEED)|externalBlockStore\.folderName)"
)
TUNING_SETTINGS = re.compile(
    r"spark\.(sql|executor|driver|memory|dynamicAllocation|shuffle|default|master|serializer)"
)
# Adaptive execution adds and drops these with the data's size, under the same plan.
INCIDENTAL_OPERATORS = re.compile(
    r"AQE|Adaptive|CustomShuffle|Project|.*QueryStage|Columnar|Reused"
)

Measure = tuple[str, Callable[[Stage], float], Callable[[float], str], float]
INPUT: tuple[Measure, ...] = (
    ("input", lambda stage: stage.input_bytes, units.size, MIB),
    ("input rows", lambda stage: stage.input_rows, units.number, 1000),
)
STRAIN: tuple[Measure, ...] = (
    ("shuffle read", lambda stage: stage.shuffle_read_bytes, units.size, MIB),
    ("shuffle write", lambda stage: stage.shuffle_write_bytes, units.size, MIB),
    ("spill", lambda stage: stage.memory_spill_bytes, units.size, MIB),
    ("GC", lambda stage: stage.gc_seconds, units.duration, 1),
    ("failed tasks", lambda stage: stage.failed_tasks, units.number, 1),
    ("tasks", lambda stage: stage.tasks, units.number, 10),
    ("wait for a core", lambda stage: stage.launch_wait_seconds, units.duration, 1),
)
"""Each has a name, a value, a format, and the least increase that is worth a word."""


def increases(
    before: Sequence[Stage], after: Sequence[Stage], measures: Sequence[Measure]
) -> list[str]:
    said = []
    for name, value, show, least in measures:
        old, new = sum(map(value, before)), sum(map(value, after))
        if new >= old * GROWTH and new - old >= least:
            factor = f" ({units.number(new / old)}x)" if old else ""
            said.append(f"{name} grew from {show(old)} to {show(new)}{factor}")
    return said


def plan_change(before: Query, after: Query, masker: Masker) -> str | None:
    if not before.operators or not after.operators:
        return None
    old, new = _operators(before), _operators(after)
    parts = [
        f"{verb} {quote(', '.join(sorted(names, key=lambda name: 'Join' not in name)), masker)}"
        for verb, names in (("gained", new - old), ("lost", old - new))
        if names
    ]
    return f"the plan {' and '.join(parts)}" if parts else None


def changed_settings(
    before: Facts, after: Facts, masker: Masker
) -> dict[str, tuple[str | None, str | None]]:
    """Those that bear on speed come first."""
    if not before.app.conf or not after.app.conf:
        return {}
    with_code = bool(before.queries and after.queries)
    old, new = _settings(before, with_code), _settings(after, with_code)
    keys = [key for key in old | new if old.get(key) != new.get(key)]
    keys.sort(key=lambda key: (not TUNING_SETTINGS.match(key), key))

    def shown(key: str, value: str | None) -> str | None:
        return value and quote(masker.data({key: value})[key], masker)

    return {
        quote(key, masker): (shown(key, old.get(key)), shown(key, new.get(key))) for key in keys
    }


def _settings(facts: Facts, with_code: bool) -> dict[str, str]:
    settings = dict(facts.app.conf)
    for query in facts.queries if with_code else ():
        settings.update(query.settings)
    return {key: value for key, value in settings.items() if not PER_RUN_SETTINGS.match(key)}


def _operators(query: Query) -> Counter[str]:
    return Counter(op.name for op in query.operators if not INCIDENTAL_OPERATORS.match(op.name))
