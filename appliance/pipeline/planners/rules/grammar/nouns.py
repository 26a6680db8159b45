"""Datasets, columns and units of time."""

from appliance.config.dataset import Dataset
from appliance.pipeline.planners.rules import naming
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks
from appliance.pipeline.planners.rules.phrases import Noun, Ref, Unclear


def dataset(cursor: Cursor) -> Dataset | None:
    """Unless it only begins a column's name, as in "order date"."""
    column_end = cursor.reach(lambda c: c.names("column"))
    if cursor.reach(lambda c: c.names("dataset")) < max(column_end, 1):
        return None
    found: list[Dataset] = cursor.names("dataset")
    if len(found) > 1:
        raise Unclear("Which dataset is meant?", (one.id for one in found))
    cursor.literal("table", "dataset", "表")
    return found[0]


def column(cursor: Cursor) -> Ref | None:
    """Alone or with its dataset: country, customer country, 客户的国家."""
    return column_with_owner(cursor) or _one(cursor, "column")


def column_with_owner(cursor: Cursor) -> Ref | None:
    return _after_its_dataset(cursor) or _with_owner_after(cursor)


def event(cursor: Cursor) -> Ref | None:
    """A verb that stands for a time column."""
    return _one(cursor, "event")


@backtracks
def time_column(cursor: Cursor) -> Ref | None:
    ref = column(cursor) or event(cursor)
    return ref if ref and naming.is_time(ref.column) else None


@backtracks
def _after_its_dataset(cursor: Cursor) -> Ref | None:
    is_asked_for = cursor.sentence.keys[: cursor.at][-2:-1] == ("哪",)  # 哪个客户的年龄最大.
    if is_asked_for or not (owner := dataset(cursor)):
        return None
    # In 客户的国家 and "customer country" the dataset only qualifies; "customers age 30" names it.
    cursor.take("possessive")
    return _one(cursor, "column", owner) or _worth(cursor, owner)


def _worth(cursor: Cursor, owner: Dataset) -> Ref | None:
    """The "order value" is the one sum of money that an order has."""
    ref = (
        cursor.view.sole_money() if owner is cursor.view.base and cursor.literal("value") else None
    )
    if ref:
        cursor.notes.append(f"The value of {owner.id} is {ref}.")
    return ref


@backtracks
def _with_owner_after(cursor: Cursor) -> Ref | None:
    """The dataset is left to be read, since it may be what the request is about."""
    start = cursor.at
    if not cursor.names("column") or not cursor.take("of"):
        return None
    cursor.take("filler", "article")
    owner, cursor.at = dataset(cursor), start
    return _one(cursor, "column", owner) if owner else None


def _one(cursor: Cursor, kind: str, owner: Dataset | None = None) -> Ref | None:
    start = cursor.at
    found: list[Ref] = cursor.names(kind, lambda ref: owner is None or ref.dataset is owner)
    if len(found) > 1:
        raise Unclear(f"Which column is “{cursor.text_from(start)}”?", map(str, found))
    return found[0] if found else None


@backtracks
def noun(cursor: Cursor) -> Noun | None:
    is_place = cursor.follows("within")
    ref = None if cursor.peek(_names_the_base) else column(cursor)
    if timed := _with_unit(cursor, ref):
        return timed
    if ref:
        return Noun(ref, is_plural=_was_plural(cursor))
    if not (found := dataset(cursor)):
        return None
    key = None if found is cursor.view.base else cursor.view.key_of(found)
    is_place = is_place or "after" in cursor.words.known[cursor.at].get("within", ())
    return Noun(key, dataset=found.id, is_plural=_was_plural(cursor), is_place=is_place)


def _names_the_base(cursor: Cursor) -> bool:
    """A dataset of scores may have a column score: "scores" is the dataset."""
    return dataset(cursor) is cursor.view.base and _was_plural(cursor) and not column(cursor)


@backtracks
def _with_unit(cursor: Cursor, ref: Ref | None) -> Noun | None:
    """month, signup month, month of signup_date."""
    ref = ref or event(cursor)
    if (ref and not naming.is_time(ref.column)) or not (unit := cursor.take("unit")):
        return None
    is_plural = _was_plural(cursor)
    return Noun(ref or _of_time(cursor), unit, is_plural=is_plural)


@backtracks
def _of_time(cursor: Cursor) -> Ref | None:
    return time_column(cursor) if cursor.take("of") else None


def _was_plural(cursor: Cursor) -> bool:
    return cursor.sentence.keys[cursor.at - 1] != cursor.sentence.stems[cursor.at - 1]


@backtracks
def own_column(cursor: Cursor) -> Ref | None:
    """For the step tools that read one dataset and join none."""
    cursor.take("filler", "article")
    ref = column(cursor)
    return ref if ref and ref.dataset is cursor.view.base else None


@backtracks
def in_base(cursor: Cursor) -> bool | None:
    """Passes over "in customers" in the middle of a phrase."""
    if not cursor.skip("within", "of"):
        return None
    cursor.take("filler", "article")
    return dataset(cursor) is cursor.view.base or None
