"""What is gathered while one piece of SQL is checked."""

from collections.abc import Callable, Collection, Iterable, Sequence

from sqlglot import exp

from appliance import limits
from appliance.config.validation import suggest
from appliance.cutting import shortened
from appliance.pipeline.catalog import Catalog
from appliance.pipeline.guard.flow import Read
from appliance.pipeline.guard.lexer import too_complex
from appliance.pipeline.guard.scope import Field, Scope
from appliance.pipeline.guard.verdict import Problem, Refusal, Relations

Resolver = Callable[["Inquiry", exp.Expr, Scope], list[Field]]


class Inquiry:
    def __init__(self, catalog: Catalog, relations: Relations, resolve: Resolver) -> None:
        self.sql = ""
        self.catalog = catalog
        self.relations = {name.lower(): (name, columns) for name, columns in relations.items()}
        self.problems: dict[Problem, None] = {}
        self.reads: list[Read] = []
        self.used_relations: set[str] = set()
        self.used_columns: set[str] = set()
        self.checked: set[int] = set()
        """The ids of the nodes of calls and tables that have been judged."""
        self._resolve = resolve
        self._edits: dict[tuple[int, int], str] = {}
        self._columns = 0
        self._refusals = 0

    def query(self, node: exp.Expr, scope: Scope) -> list[Field]:
        """The output of a query within this SQL."""
        return self.counted(self._resolve(self, node, scope))

    def counted(self, fields: list[Field]) -> list[Field]:
        self.spend(len(fields))
        return fields

    def spend(self, columns: int) -> None:
        """Stars and CTEs can multiply columns and scans exponentially."""
        self._columns += columns
        if self._columns > limits.SQL_COLUMNS:
            raise too_complex(f"handles more than {limits.SQL_COLUMNS:,} columns")
        if len(self.reads) > limits.SQL_SCANS:
            raise too_complex(f"reads datasets more than {limits.SQL_SCANS:,} times")

    def refuse(self, code: str, message: str, hint: str) -> None:
        self._refusals += 1  # Repeats too, since each has cost a search for a suggestion.
        if self._refusals > limits.SQL_PROBLEMS:
            raise Refusal("too_complex", "There are more problems.", "Repair these first.")
        self.problems[Problem(code, message, hint)] = None

    def unsupported(self, what: str) -> None:
        hint = "Write a read-only Spark SQL query without it."
        self.refuse("unsupported", f"{what} is not supported here.", hint)

    def only(self, node: exp.Expr, understood: Collection[str]) -> None:
        """A clause that the guard does not follow could hide anything."""
        for key, value in node.args.items():
            if value and key not in understood:
                self.unsupported(f"The {key.strip('_').replace('_', ' ').upper()} clause")

    def refuse_unchecked(self, root: exp.Expr) -> None:
        """Last of all: no call or table may hide in a part of the tree that nothing follows."""
        for node in () if self.problems else root.find_all(exp.Anonymous, exp.Table):
            is_hint = isinstance(node.parent, exp.Hint | exp.JoinHint)
            is_named = isinstance(node, exp.Anonymous) or isinstance(node.this, exp.Identifier)
            if is_named and not is_hint and id(node) not in self.checked:
                self.unsupported(brief(node.name))

    def rewrite(self, start: int, end: int, text: str) -> None:
        self._edits[start, end] = text

    def rewritten(self) -> str:
        parts, position = [], 0
        for (start, end), text in sorted(self._edits.items()):
            if start >= position:
                parts += [self.sql[position:start], text]
                position = end
        return "".join(parts) + self.sql[position:]


def span(parts: Sequence[exp.Expr]) -> tuple[int, int]:
    """Where a run of identifiers stands in the SQL."""
    return parts[0].meta["start"], parts[-1].meta["end"] + 1


def brief(name: str) -> str:
    return shortened(name, 100)


def did_you_mean(word: str, choices: Iterable[str], otherwise: str) -> str:
    hint = suggest(word, set(choices))
    return f"D{hint[1:]}" if hint.endswith("?") else otherwise
