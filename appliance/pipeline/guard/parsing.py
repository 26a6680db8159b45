"""From regenerated text to a tree that holds all of it, and that Spark reads in the same way."""

from sqlglot import exp
from sqlglot.errors import ParseError, SqlglotError
from sqlglot.tokenizer_core import Token

from appliance.pipeline.guard.dialect import DIALECT, NAME_TOKENS, OWN_SYNTAX, Parser, tokens_of
from appliance.pipeline.guard.lexer import too_complex
from appliance.pipeline.guard.quoting import quote_identifier
from appliance.pipeline.guard.statement import not_a_query
from appliance.pipeline.guard.verdict import Refusal

_SYNTAX_HINT = "Write Spark SQL, with backticks around names that are keywords."
# Where sqlglot takes one of these for a name, Spark may not: `t AS JOIN (u)` reads u.
_CLAUSE_WORDS = {
    *("AND", "ANTI", "AS", "BY", "CROSS", "DISTINCT", "EXCEPT", "FROM", "FULL", "GROUP", "HAVING"),
    *("IN", "INNER", "INSERT", "INTERSECT", "INTO", "JOIN", "LATERAL", "LEFT", "LIMIT", "MINUS"),
    *("NATURAL", "NOT", "ON", "OR", "ORDER", "RIGHT", "SELECT", "SEMI", "STREAM", "TABLE"),
    *("UNION", "USING", "VALUES", "WHERE", "WITH"),
}
# The words of Spark's syntax that sqlglot reads as names, and of which its tree keeps no node.
_SYNTAX_WORDS = {
    *("BOTH", "BUCKET", "BY", "CURRENT", "EXCLUDE", "FOLLOWING", "GROUP", "IGNORE", "INCLUDE"),
    *("LAST", "LEADING", "NULLS", "OF", "OUT", "PLACING", "PRECEDING", "REPEATABLE", "RESPECT"),
    *("TO", "TRAILING", "UNBOUNDED", "WITHIN", "TIME", "ZONE", "LOCAL", "WITHOUT"),
    *OWN_SYNTAX,
    *DIALECT.VALID_INTERVAL_UNITS,
}


def parse(sql: str) -> tuple[str, exp.Expr]:
    """The text to run, which has backticks around names that are keywords, and its tree."""
    tokens, root = _tree(sql)
    nodes = list(root.walk())
    names = {
        node.meta["start"]: node
        for node in nodes
        if isinstance(node, exp.Identifier | exp.Anonymous) and "start" in node.meta
    }
    words = _SYNTAX_WORDS | {node.name.upper() for node in nodes if isinstance(node, exp.Var)}
    parts, position = [], 0
    for token in tokens:
        name, word = names.get(token.start), token.text.upper()
        if not name and token.token_type in NAME_TOKENS and word not in words:
            raise Refusal("syntax", f"{token.text[:100]} cannot stand where it does.", _SYNTAX_HINT)
        if isinstance(name, exp.Identifier) and sql[token.start] == "'":
            hint = "Put a name in backticks: to Spark, quotes of either kind make a string."
            raise Refusal("syntax", f"'{token.text[:100]}' stands where a name belongs.", hint)
        if isinstance(name, exp.Identifier) and not name.quoted and word in _CLAUSE_WORDS:
            parts += [sql[position : token.start], quote_identifier(token.text)]
            position = token.end + 1
    if not parts:
        return sql, root
    quoted = "".join(parts) + sql[position:]
    return quoted, _tree(quoted)[1]


def _tree(sql: str) -> tuple[list[Token], exp.Expr]:
    try:
        tokens = tokens_of(sql)
        roots = Parser(patience=10_000 + 3 * len(tokens)).parse(tokens, sql)
    except ParseError as error:
        raise _syntax(error) from None
    except (SqlglotError, ValueError, ArithmeticError, LookupError, AttributeError, TypeError):
        # Malformed input trips sqlglot in more ways than it declares.
        raise Refusal("syntax", "The SQL cannot be parsed.", _SYNTAX_HINT) from None
    if len(roots) != 1 or not isinstance(roots[0], exp.Query | exp.Values):
        raise not_a_query()
    return tokens, roots[0]


def _syntax(error: ParseError) -> Refusal:
    if isinstance(error.__cause__, RecursionError):
        return too_complex("is nested too deeply")
    fault = error.errors[0] if error.errors else {}
    near = f"{fault.get('start_context') or ''}"[-40:] + f"{fault.get('highlight') or ''}"[:40]
    message = f"Syntax error in line {fault.get('line') or 1}, at the end of: {near.strip()}"
    return Refusal("syntax", message, _SYNTAX_HINT)
