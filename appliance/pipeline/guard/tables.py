"""Resolves a table's name: to a CTE, an earlier step or a dataset, and to nothing else."""

from dataclasses import replace

from sqlglot import exp

from appliance.config.data_type import parse_type
from appliance.config.dataset import Dataset
from appliance.pipeline.guard.flow import Flow, Read
from appliance.pipeline.guard.inquiry import Inquiry, brief, did_you_mean, span
from appliance.pipeline.guard.quoting import quote_identifier
from appliance.pipeline.guard.result_types import read_type
from appliance.pipeline.guard.scope import Cte, Field, Scope, wildcard

_FILE_FORMATS = {"parquet", "orc", "csv", "json", "text", "avro", "xml", "binaryfile", "delta"}


def table(inquiry: Inquiry, node: exp.Table, scope: Scope) -> list[Field]:
    inquiry.checked.add(id(node))
    parts = [part.name.lower() for part in node.parts]
    name = ".".join(parts)
    qualifier = (node.alias.lower(),) if node.alias else tuple(parts)
    if len(parts) == 1 and name in scope.ctes:
        return _use(inquiry, scope.ctes[name], qualifier)
    if len(parts) == 1 and name in inquiry.relations:
        return step(inquiry, name, qualifier)
    if found := inquiry.catalog.find(name):
        if len(parts) > 1 or name != found.id.lower():
            _point_at_view(inquiry, node, found, scope)
        return dataset(inquiry, found, qualifier)
    if parts[0] in _FILE_FORMATS and len(parts) > 1:
        hint = "Read a dataset from search_catalog by its id."
        inquiry.refuse("path", "A query cannot read files by their path.", hint)
    else:
        refuse_unknown(inquiry, name, scope)
    return [replace(wildcard(), qualifier=qualifier)]


def step(inquiry: Inquiry, name: str, qualifier: tuple[str, ...]) -> list[Field]:
    step_id, columns = inquiry.relations[name]
    inquiry.used_relations.add(step_id)
    return [Field(c.name, read_type(c.type), c.sources, qualifier, named=c.named) for c in columns]


def dataset(inquiry: Inquiry, found: Dataset, qualifier: tuple[str, ...]) -> list[Field]:
    """With its denied columns, so that a name which Spark would take for one is caught."""
    read = Read(found, qualifier[-1])
    inquiry.reads.append(read)
    partition = found.partition_column
    return [
        Field(
            column.name,
            parse_type(column.type),
            frozenset([f"{found.id}.{column.name}"]),
            qualifier,
            Flow(frozenset([read] if column is partition else [])),
            denied=column.denied,
        )
        for column in found.columns
    ]


def refuse_unknown(inquiry: Inquiry, name: str, scope: Scope) -> None:
    datasets = inquiry.catalog.datasets
    last = name.rpartition(".")[2]
    known = [d.id for d in datasets if last in map(str.lower, (d.id, *d.aliases))]
    choices = [*scope.ctes, *inquiry.relations, *(d.id for d in datasets)]
    otherwise = "Use a dataset from search_catalog, or the id of an earlier step."
    hint = f"Did you mean {known[0]}?" if known else did_you_mean(last, choices, otherwise)
    inquiry.refuse("unknown_table", f"There is no table {brief(name)} in the catalog.", hint)


def _use(inquiry: Inquiry, cte: Cte, qualifier: tuple[str, ...]) -> list[Field]:
    reads = {read: replace(read) for read in cte.reads}
    inquiry.reads += reads.values()
    inquiry.spend(len(reads))
    flows = {flow: flow.copy(reads) for flow in {field.flow.current for field in cte.fields}}
    return [replace(f, qualifier=qualifier, flow=flows[f.flow.current]) for f in cte.fields]


def _point_at_view(inquiry: Inquiry, node: exp.Table, found: Dataset, scope: Scope) -> None:
    """A metastore name would lead Spark past the view that hides denied columns."""
    if found.id.lower() in scope.ctes or found.id.lower() in inquiry.relations:
        message = f"The name {found.id} hides the dataset of that id."
        inquiry.refuse("ambiguous_table", message, "Give the CTE or step another name.")
    view = quote_identifier(found.id)
    if not node.alias and node.name.lower() != found.id.lower():
        view += f" AS {quote_identifier(node.name)}"
        if node.args.get("sample"):
            inquiry.refuse("unsupported", "TABLESAMPLE needs an id here.", f"Write {found.id}.")
    inquiry.rewrite(*span(node.parts), view)
