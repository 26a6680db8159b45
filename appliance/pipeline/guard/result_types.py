"""An expression's type and name, as far as they are certain without Spark."""

from contextlib import suppress

from sqlglot import exp

from appliance.config.data_type import INTEGERS, DataType, array_of, parse_type
from appliance.pipeline.guard.dialect import VariantPath
from appliance.pipeline.guard.expressions import Usage, bare
from appliance.pipeline.guard.functions import RETURN_TYPES
from appliance.pipeline.guard.names import member_type
from appliance.pipeline.guard.scope import UNKNOWN

BOOLEAN, STRING, INT, BIGINT, DOUBLE = map(
    DataType, ("boolean", "string", "int", "bigint", "double")
)
_DEEPEST = 12
_OF_FIRST_ARGUMENT = {
    *("min", "max", "first", "last", "first_value", "last_value", "any_value", "min_by", "max_by"),
    *("lag", "lead", "nth_value", "filter", "array_sort", "sort_array", "array_distinct", "slice"),
}
_OF_ALL_ARGUMENTS = {"coalesce", "nvl", "ifnull", "greatest", "least"}
_WRAPPERS = (exp.Window, exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.Alias)
_OPERATORS: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/", exp.Mod: "%"}


def type_of(node: exp.Expr, usage: Usage, depth: int = 0) -> DataType:
    node = bare(node)
    if id(node) in usage.values:
        return usage.values[id(node)].type
    if isinstance(node, exp.Predicate | exp.Connector | exp.Not | exp.Boolean | exp.RegexpLike):
        return BOOLEAN
    if isinstance(node, exp.Literal):
        is_int = node.name.isdecimal() and len(node.name) < 10
        return STRING if node.is_string else INT if is_int else UNKNOWN
    if isinstance(node, exp.Cast):
        return read_type(node.to.sql("spark"))
    return _compound(node, usage, depth + 1) if depth < _DEEPEST else UNKNOWN


def read_type(text: str | None) -> DataType:
    with suppress(ValueError):
        return parse_type(text or "")
    return UNKNOWN


def common(types: list[DataType]) -> DataType:
    return types[0] if len(set(types)) == 1 else UNKNOWN


def name_of(node: exp.Expr, usage: Usage, depth: int = 0) -> str:
    """Spark's name for an expression without an alias: exact for the simple ones."""
    node = bare(node)
    if isinstance(node, exp.Column) and id(node) in usage.values:
        return usage.values[id(node)].name
    if isinstance(node, exp.Literal | exp.Dot | exp.Star):
        return "1" if isinstance(node, exp.Star) else node.name
    if isinstance(node, VariantPath):
        return str(node.expressions[-1].name)
    operands = [name_of(n, usage, depth + 1) for n in node.iter_expressions() if depth < _DEEPEST]
    if isinstance(node, exp.Anonymous):
        return f"{node.name.lower()}({', '.join(operands)})"[:200]
    if isinstance(node, exp.Distinct):
        return f"DISTINCT {', '.join(operands)}"
    if type(node) in _OPERATORS:
        return "(" + f" {_OPERATORS[type(node)]} ".join(operands) + ")"
    return operands[0] if isinstance(node, exp.Cast) and operands else node.key


def _compound(node: exp.Expr, usage: Usage, depth: int) -> DataType:
    if isinstance(node, _WRAPPERS):
        return type_of(node.this, usage, depth)
    if isinstance(node, exp.Dot):
        return member_type(type_of(node.this, usage, depth), node.name) or UNKNOWN
    if isinstance(node, exp.Bracket):
        parent = type_of(node.this, usage, depth)
        return parent.members[-1][1] if parent.name in ("array", "map") else UNKNOWN
    if isinstance(node, exp.Case):
        results = [branch.args["true"] for branch in node.args["ifs"]] + [node.args.get("default")]
        return common([type_of(result, usage, depth) for result in results if result])
    if type(node) in _OPERATORS:
        return _arithmetic(node, [type_of(side, usage, depth) for side in node.iter_expressions()])
    if isinstance(node, exp.Anonymous):
        return _call(node, usage, depth)
    return STRING if isinstance(node, exp.Trim) else UNKNOWN


def _arithmetic(node: exp.Expr, sides: list[DataType]) -> DataType:
    names = {side.name for side in sides}
    if not names <= {*INTEGERS, "double"}:
        return UNKNOWN
    if "double" in names or isinstance(node, exp.Div):
        return DOUBLE
    return DataType(max(names, key=INTEGERS.index)) if names & {"int", "bigint"} else UNKNOWN


def _call(node: exp.Anonymous, usage: Usage, depth: int) -> DataType:
    name = node.name.lower()
    if name in RETURN_TYPES:
        is_timestamp = name in ("date_add", "date_diff", "datediff") and node.expressions[2:]
        return UNKNOWN if is_timestamp else read_type(RETURN_TYPES[name])
    types = [type_of(argument, usage, depth) for argument in node.expressions] or [UNKNOWN]
    if name in _OF_FIRST_ARGUMENT:
        return types[0]
    if name in _OF_ALL_ARGUMENTS or name == "if":
        return common(types[name == "if" :])
    if name in ("collect_list", "collect_set", "array_agg", "array"):
        return array_of(common(types))
    if name in ("sum", "avg", "mean"):
        return _total(name, types[0])
    if name == "from_json" and len(types) > 1 and node.expressions[1].is_string:
        schema = node.expressions[1].name
        return max(read_type(schema), read_type(f"struct<{schema}>"), key=UNKNOWN.__ne__)
    if name == "map" or name.startswith(
        ("map_from", "map_concat", "map_filter", "transform_", "str_to_map")
    ):
        return DataType("map", members=(("key", UNKNOWN), ("value", UNKNOWN)))
    return UNKNOWN


def _total(name: str, argument: DataType) -> DataType:
    if argument.name == "decimal":
        precision, scale = argument.sizes
        sizes = (precision + 10, scale) if name == "sum" else (precision + 4, scale + 4)
        return DataType("decimal", tuple(min(size, 38) for size in sizes))
    if argument.name in INTEGERS:
        return BIGINT if name == "sum" else DOUBLE
    return DOUBLE if argument.name in ("float", "double") else UNKNOWN
