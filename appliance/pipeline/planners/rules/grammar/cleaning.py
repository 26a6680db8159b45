"""The operations of data_cleaning."""

from appliance.pipeline.planners.rules.grammar.conditions import condition
from appliance.pipeline.planners.rules.grammar.cursor import Cursor, backtracks, several
from appliance.pipeline.planners.rules.grammar.nouns import dataset, in_base, own_column
from appliance.pipeline.planners.rules.grammar.predicates import predicate
from appliance.pipeline.planners.rules.grammar.values import text, value
from appliance.pipeline.planners.rules.phrases import Asked, Phrase, Ref, Setting, Unclear

TOOL = "data_cleaning"
KINDS = ("remove", "deduplicate", "trim", "fill", "cast")


def _columns(cursor: Cursor) -> list[str]:
    return [ref.column.name for ref in several(cursor, own_column)]


@backtracks
def _columns_after(cursor: Cursor) -> list[str] | None:
    cursor.skip("within", "of")
    return _columns(cursor) or None


def _pass_rows(cursor: Cursor) -> None:
    """rows with; the customers whose."""
    cursor.take("filler", "article")
    if not cursor.take("rows") and cursor.peek(_base_then_with):
        dataset(cursor)
    in_base(cursor)
    cursor.skip("with", "within", "possessive")
    cursor.take("filler", "article")


def _base_then_with(cursor: Cursor) -> bool:
    return dataset(cursor) is cursor.view.base and cursor.sees("with", "within")


@backtracks
def deduplicate(cursor: Cursor) -> Setting | None:
    """The key usually comes as a group: by customer_id."""
    if not cursor.take("deduplicate"):
        if not cursor.take("remove"):
            return None
        _pass_rows(cursor)
        if not cursor.take("duplicates"):
            return None
        cursor.literal("的")
    return Setting(TOOL, "deduplicate", _columns_after(cursor) or [])


@backtracks
def key(cursor: Cursor) -> Setting | None:
    is_due = any(isinstance(p, Setting) and p.name == "deduplicate" for p in cursor.phrases)
    names = _columns(cursor) if is_due and cursor.literal("on", "using") else []
    return Setting(TOOL, "deduplicate", names) if names else None


@backtracks
def kept_duplicate(cursor: Cursor) -> Setting | None:
    if not cursor.take("keep"):
        return None
    cursor.take("filler", "article")
    if not (direction := cursor.take("recency")):
        return None
    cursor.skip("rows", "possessive")
    cursor.literal("one", "一")
    cursor.skip("classifier", "by")
    ref = own_column(cursor) or cursor.view.time()
    return Setting(TOOL, "order_by", [f"{ref.column.name} {direction}"])


@backtracks
def trim(cursor: Cursor) -> Setting | None:
    is_trim = cursor.take("trim")
    if not (is_trim or cursor.take("remove")):
        return None
    has_noun = cursor.take("whitespace")
    names = _columns_after(cursor) or []
    cursor.literal("的")
    has_noun = cursor.take("whitespace") or has_noun
    return Setting(TOOL, "trim", names) if is_trim or has_noun else None


@backtracks
def drop_nulls(cursor: Cursor) -> Setting | None:
    if not cursor.take("remove"):
        return None
    _pass_rows(cursor)
    if cursor.take("null", "null"):
        cursor.take("filler", "data")
        names = _columns_after(cursor) or []
        keys = {*cursor.sentence.keys}
        if not names and keys & {"column", "columns", "列"} and not cursor.words.meanings("rows"):
            raise Unclear("Are rows to be dropped, or columns? For columns, give steps.")
        return Setting(TOOL, "drop_nulls", names + _further_columns(cursor))
    names = _columns(cursor)
    is_each = len(names) > 1
    names += _further_columns(cursor)
    cursor.skip("is", "possessive")
    if not (names and cursor.take("null", "null")):
        return None
    if is_each and not cursor.words.meanings("or"):
        raise Unclear("Is a row dropped if any of them is null? Then join them with “or”.")
    return Setting(TOOL, "drop_nulls", names)


def _further_columns(cursor: Cursor) -> list[str]:
    names = []
    while ref := _other_column(cursor):
        names.append(ref.column.name)
    return names


@backtracks
def _other_column(cursor: Cursor) -> Ref | None:
    """Unless it begins a condition of its own: null name or age under 18."""
    ref = own_column(cursor) if cursor.take("or") else None
    test = ref and cursor.peek(lambda c: predicate(c, ref, is_expected=True))
    return None if test and (test.operator != "null" or test.is_negated) else ref


@backtracks
def drop_rows(cursor: Cursor) -> Setting | None:
    """Only as a part of cleaning: on its own, it may well ask to delete data."""
    is_cleaning = any(isinstance(p, Asked | Setting) and p.tool == TOOL for p in cursor.phrases)
    if not is_cleaning or not cursor.take("remove"):
        return None
    _pass_rows(cursor)
    found = condition(cursor)
    return Setting(TOOL, "keep_if", [found]) if found else None


@backtracks
def fill(cursor: Cursor) -> Setting | None:
    """fill missing city with 'x'; 城市的空值填充为x."""
    has_verb = cursor.take("fill")
    cursor.take("filler", "article")
    has_null = cursor.take("null", "null")
    cursor.take("filler", "data")
    cursor.skip("within", "of")
    if not (refs := several(cursor, own_column)):
        return None
    cursor.literal("的")
    has_null = cursor.take("null", "null") or has_null
    cursor.take("filler", "data")
    in_base(cursor)
    has_verb = cursor.take("fill") or has_verb
    if not (has_verb and has_null and cursor.take("fill_with")):
        return None
    is_unknown = cursor.sees("vague") and cursor.literal("unknown")
    found = cursor.text_from(cursor.at - 1) if is_unknown else value(cursor, refs[0])
    found = text(cursor) if found is None else found
    if found is None:
        return None
    return Setting(TOOL, "fill", {ref.column.name: found for ref in refs})


@backtracks
def cast(cursor: Cursor) -> Phrase | None:
    has_verb = cursor.take("cast")
    names = _columns(cursor)
    in_base(cursor)
    has_verb = cursor.take("cast") or has_verb
    type_ = cursor.take("type") if has_verb and names and cursor.take("fill_with") else None
    return Setting(TOOL, "cast", dict.fromkeys(names, type_)) if type_ else None


PARSERS = (deduplicate, key, kept_duplicate, trim, drop_nulls, drop_rows, fill, cast)
