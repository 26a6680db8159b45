"""Where a result is written, and with which resources the job runs."""

import re

from appliance.config.dataset import Dataset
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.grammar.numbers import whole_number
from appliance.pipeline.planners.rules.grammar.values import text
from appliance.pipeline.planners.rules.phrases import Asked, Phrase, Setting, Unclear

ETL, JOB = "etl_pipeline", "spark_job"
_SIZE = re.compile(r"([1-9][0-9]{0,5}) ?([mg])i?b?", re.I)


def write_mode(mode: str) -> Setting:
    return Setting(ETL, "mode", mode)


@backtracks
def target(cursor: Cursor) -> list[Phrase] | None:
    """into archive; overwrite archive; 写入 archive."""
    mode = cursor.take("write_mode")
    is_chinese = cursor.sentence.is_chinese
    has_verb = bool(is_chinese and cursor.take("trigger", ETL))
    is_in = cursor.sees("within")
    has_into = bool(cursor.take("into"))
    is_asked = any(isinstance(one, Asked | Setting) and one.tool == ETL for one in cursor.phrases)
    # "Append orders to archive" begins with the source.
    is_direct = mode == "overwrite" or (is_chinese and bool(mode or has_verb))
    if not (is_direct or (has_into and (is_asked or mode))):
        return None
    cursor.take("filler", "article")
    cursor.take("filler", "data")
    found = any_dataset(cursor)
    if not found or (not found.writable and (is_in or found is cursor.view.base)):
        return None
    cursor.take("with")
    return [Setting(ETL, "target", found.id), *([write_mode(mode)] if mode else [])]


def any_dataset(cursor: Cursor) -> Dataset | None:
    """One of the whole catalog, whether or not it can be joined."""
    matches = list(cursor.view.index.datasets.matches(cursor.sentence.stems, cursor.at))
    if not matches:
        return None
    entries, cursor.at = matches[-1]
    best = min(rank for rank, _ in entries)
    found = {dataset.id: dataset for rank, dataset in entries if rank == best}
    if len(found) > 1:
        raise Unclear("Which dataset is meant?", found)
    return next(iter(found.values()))


@backtracks
def resource(cursor: Cursor) -> Setting | None:
    cursor.take("using")
    cursor.literal("the")
    return _amount_first(cursor) or _name_first(cursor) or _queue(cursor)


@backtracks
def purpose(cursor: Cursor) -> list[Phrase] | None:
    """The "to" of "a Spark job to count orders"."""
    is_job = any(isinstance(one, Asked | Setting) and one.tool == JOB for one in cursor.phrases)
    if not (is_job and cursor.literal("to")):
        return None
    is_verb = cursor.sees("count", "function", "marker", "trigger", "deduplicate")
    return [] if is_verb or cursor.peek(lambda c: c.take("filler", "asking")) else None


@backtracks
def _amount_first(cursor: Cursor) -> Setting | None:
    if size := cursor.match(_SIZE):
        cursor.take("of")
        name = cursor.take("memory")
        return Setting(JOB, name, size[1] + size[2].lower()) if name else None
    count = whole_number(cursor)
    cursor.take("classifier")
    name = cursor.take("resource") if count else None
    return Setting(JOB, name, count) if name else None


@backtracks
def _name_first(cursor: Cursor) -> Setting | None:
    memory = cursor.take("memory")
    if not (name := memory or cursor.take("resource")):
        return None
    cursor.skip("of", "is", "to")
    cursor.literal("=", ":")
    size = cursor.match(_SIZE) if memory else None
    value = size[1] + size[2].lower() if size else None if memory else whole_number(cursor)
    return Setting(JOB, name, value) if value else None


@backtracks
def _queue(cursor: Cursor) -> Setting | None:
    if cursor.view.base.column("queue"):
        return None
    is_announced = cursor.take("queue")
    name = text(cursor)
    is_queue = name and (is_announced or cursor.take("queue"))
    return Setting(JOB, "queue", str(name)) if is_queue else None
