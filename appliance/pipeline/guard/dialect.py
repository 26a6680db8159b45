"""sqlglot's Spark parser, made to read as Spark does and to keep everything that it reads."""

from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.spark import Spark
from sqlglot.parsers.spark import SparkParser
from sqlglot.tokenizer_core import Token, TokenType

from appliance.pipeline.guard.lexer import too_complex

DIALECT = Spark()
OWN_SYNTAX = ("CAST", "TRY_CAST", "EXTRACT", "OVERLAY", "POSITION", "SUBSTRING", "SUBSTR", "TRIM")
NAME_TOKENS = (TokenType.VAR, TokenType.IDENTIFIER)
RECURSIVE = "recursive"
"""Marks a CTE whose own WITH says so: sqlglot merges a WITH with one in brackets after it."""
_FOREIGN_KEYWORDS = {
    *(TokenType.GLOB, TokenType.GRANT, TokenType.LOCK),
    *(TokenType.NOTNULL, TokenType.RETURNING, TokenType.ROLLBACK, TokenType.XOR),
}


class VariantPath(exp.Expression):
    """v:a.b[0], with the steps after the colon as its expressions."""

    arg_types: ClassVar = {"this": True, "expressions": True}


def tokens_of(sql: str) -> list[Token]:
    """Some words that sqlglot reserves are names to Spark."""
    tokens = DIALECT.tokenize(sql)
    for position, token in enumerate(tokens):
        if token.token_type == TokenType.WINDOW:  # As a clause, it is WINDOW name AS.
            is_name = all(
                t.token_type != TokenType.ALIAS for t in tokens[position + 2 : position + 3]
            )
        else:
            is_name = token.token_type in _FOREIGN_KEYWORDS or (
                token.token_type == TokenType.OFFSET
                and tokens[position - 1].token_type in (TokenType.GROUP_BY, TokenType.COMMA)
            )
        if is_name:
            token.token_type = TokenType.VAR
    return tokens


class Parser(SparkParser):
    """Every call stays a name with its arguments: sqlglot's builders drop or rewrite some."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    EXTRACT_FUNCTIONS: ClassVar[dict[str, Any]] = {}
    ARRAY_CONSTRUCTORS: ClassVar[dict[str, Any]] = {}
    NO_PAREN_FUNCTIONS: ClassVar[dict[Any, Any]] = {}
    FUNCTION_PARSERS: ClassVar = {name: SparkParser.FUNCTION_PARSERS[name] for name in OWN_SYNTAX}
    NO_PAREN_FUNCTION_PARSERS: ClassVar = {"CASE": SparkParser.NO_PAREN_FUNCTION_PARSERS["CASE"]}

    def __init__(self, patience: int) -> None:
        super().__init__(dialect=DIALECT)
        self._patience = patience

    def _retreat(self, index: int) -> None:
        # Some shapes, such as many joins without a condition, backtrack exponentially.
        self._patience -= abs(self._index - index)
        if self._patience < 0:
            raise too_complex("takes too long to parse")
        super()._retreat(index)

    def _replace_lambda(
        self, node: exp.Expr | None, expressions: list[exp.Expr]
    ) -> exp.Expr | None:
        """Lambda variables stay columns, to be resolved in any case as Spark does."""
        return node

    def _parse_types(self, check_func: bool = False, *args: Any, **kwargs: Any) -> exp.Expr | None:
        """In an expression a type only begins a literal: decimal(x) is a call."""
        if check_func and self._next.token_type != TokenType.STRING:
            return None
        return super()._parse_types(check_func, *args, **kwargs)

    def _parse_with(self, skip_with_token: bool = False) -> exp.With | None:
        clause = super()._parse_with(skip_with_token)
        for cte in clause.expressions if clause and clause.recursive else ():
            cte.meta[RECURSIVE] = True
        return clause

    def _parse_term(self, *args: Any, **kwargs: Any) -> exp.Expr | None:
        """Takes the last sign of >>>, whose first two were read as a shift."""
        signs = self._tokens[max(self._index - 2, 0) : self._index + 1]
        if [sign.token_type for sign in signs] == [TokenType.GT] * 3:
            self._advance()
        return super()._parse_term(*args, **kwargs)

    def _parse_function_args(self, alias: bool = False) -> list[exp.Expr]:
        """struct(1 a) needs no AS."""
        if self._tokens[self._index - 2].text.upper() == "STRUCT":
            return self._parse_csv(self._parse_expression)
        return super()._parse_function_args(alias)

    def _parse_lateral(self) -> exp.Lateral | None:
        """Nor do the columns of a LATERAL VIEW."""
        lateral = super()._parse_lateral()
        is_open = lateral and lateral.args.get("view") and not lateral.alias_column_names
        if lateral and is_open and self._curr.token_type in (*NAME_TOKENS, *self.TYPE_TOKENS):
            lateral.args["alias"].set("columns", self._parse_csv(self._parse_id_var))
        return lateral

    def _parse_column_ops(self, this: exp.Expr | None) -> exp.Expr | None:
        this = super()._parse_column_ops(this)
        if not this or not self._match(TokenType.COLON):
            return this
        path = [self._path_step()]
        while self._match(TokenType.DOT) or self._curr.token_type == TokenType.L_BRACKET:
            path.append(self._path_step())
        return self._parse_column_ops(VariantPath(this=this, expressions=path))

    def _path_step(self) -> exp.Expr | None:
        is_bracketed = self._match(TokenType.L_BRACKET)
        step = self._parse_primary() if is_bracketed else self._parse_id_var()
        is_closed = not is_bracketed or self._match(TokenType.R_BRACKET)
        if not (is_closed and isinstance(step, exp.Identifier | exp.Literal)):
            self.raise_error("Expected a field or an index")
        return step
