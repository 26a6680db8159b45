"""Options such as `-p`, which take a secret only on the command lines of certain programs."""

import re
from collections.abc import Iterator

from appliance.masking.scanning import Span

_PASSWORD_OPTIONS = {
    "curl": r"""(?:-u|-U|--(?:proxy-)?user)[ =]?(?:\\?["'])?[^\s:]{0,200}+:""",
    "mysql|mysqldump|mysqladmin|mysqlimport|mariadb": "-p",
    "beeline|sshpass|mongo|mongosh|(?:docker|podman) login": "-p +",
    "redis-cli": "-a +",
    "sqlplus|sqlldr|expdp|impdp": r"(?:userid=)?[\w$#]{1,128}+/(?=[^\s/]{1,128}(?:[\s@]|$))",
    "openssl": "-pass(?:in|out)? +pass:",
}
_VALUE = r"""(?:\\?'([^'\r\n]*?)\\?'|\\?"([^"\r\n]*?)\\?"|((?:[^\s"'\\]|\\[^nrt"'\s])++))"""
_OPTIONS = [
    (re.compile(f"(?:{names}) ".encode()), re.compile(rf"\s{option}{_VALUE}".encode()))
    for names, option in _PASSWORD_OPTIONS.items()
]
_REST_OF_COMMAND = re.compile(rb"(?:\\\r?\n|(?! && | \| )[^\r\n])*+")

PROGRAMS = f"(?:{'|'.join(_PASSWORD_OPTIONS)}) "


def option_secrets(text: bytes, programs: list[Span]) -> Iterator[Span]:
    """`programs` are the places where PROGRAMS was found."""
    end, searched = 0, set[int]()
    for start, arguments in programs:
        if start >= end and (command := _REST_OF_COMMAND.match(text, arguments)):
            end, searched = command.end(), set()
        for number, (program, option) in enumerate(_OPTIONS):
            if number not in searched and program.search(text, start, arguments):
                searched.add(number)
                for found in option.finditer(text, arguments - 1, end):
                    yield found.span(found.lastindex or 0)
