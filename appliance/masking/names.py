"""Which names hold a secret, and which values are none whatever their name."""

import re
from functools import lru_cache

HEADER_WORDS = r"authorization|cookie"
WORDS = (
    r"pass(?:word|wd|phrase|code)|pwd|(?:[._-]|store|key)pass\b|[._-]pw\b|secret|token"
    r"|credential|[._-]creds\b|urlstring|redis\.auth\b|\.docker(?:configjson|cfg)"
    r"|(?-i:[a-z]Pass\b|_PAT\b|(?:Env\.|export )\w+_KEY\b)"
    r"|(?:access|account|api|app|auth|client|consumer|encryption|functions|keystore|license"
    r"|master|private|pvt|secret|session|shared|signing|storage|subscription)[._-]?key"
    r"|sharedaccesssignature|azure\.sas|user\.info|hadoop\.auth\b|" + HEADER_WORDS
)
LONGEST_NAME = 512

_WORD = re.compile(f"(?=({WORDS}))", re.IGNORECASE)
_HEADER = re.compile(f"(?:{HEADER_WORDS})$", re.IGNORECASE)
_WORD_ENDS = re.compile(r"$|[^a-zA-Z]|(?<=[a-z])[A-Z]|(?<![nN])[sS](?![a-z])")
_LAST_PART = re.compile(r"(?:[A-Z]?[a-z]+|[A-Z]+)$")
_ABOUT_A_SECRET = re.compile(
    r"algorithm|at|bits|cache|class|cols?|columns?|count|date|days|delay|dir|duration|enabled?"
    r"|endpoint|error|exception|expir\w+|factory|fields?|files?|format|hours|impl|index|interval"
    r"|java|kind|len|length|lifetime|limit|location|manager|max|method|millis|min|mode|ms|names?"
    r"|owner|path|period|policy|providers?|py|ratio|regex|renewer|required|retries|scala|scopes?"
    r"|seconds|secs|service|size|source|state|status|time|timeout|total|ttl|type|uri|url|used"
    r"|user|username|version|wait",
    re.IGNORECASE,
)
_ABOUT_A_LOGIN = re.compile(
    r"arn|database|description|driver|email|from|host|id|namespace|port|ref|region|role|title",
    re.IGNORECASE,
)
_FOR_WHOM = re.compile(r"(?:[._-](?i:for|of)[._-]|(?:For|Of)[A-Z]).*")
_WHOSE_PASSWORD = re.compile(r"passw(?:or)?d.*(?:user|owner|service|source)$", re.IGNORECASE)
_COLLECTION = re.compile(r"(?:secrets|credentials|creds|tokens|keys|passwords?)$", re.IGNORECASE)
_TOKEN_ID = re.compile(r"token[._-]?ids?$", re.IGNORECASE)
_NUMBER = re.compile(r"\[*-?\d{1,10}(?:$|[\s,;)\]])")
_PAGE_MARKER = re.compile(r"(?:page|next|continuation)[._-]?token$", re.IGNORECASE)
_NO_SECRET = re.compile(
    r"|true|false|null|none|n/a|yes|no|\*+(?:\(redacted\)?)?|[<\[]?redacted[>\]]?"
    r"|(?:string|binary)(?:>*|,\w+:.*)|\$\{[\w.:]+\}?"
    r"|(?:/[\w.-]+)+\.(?:json|jceks|p12|pem)|(?-i:(?:[a-z]\w*\.)+[A-Z]\w*(?:Exception|Error):?)"
    r"""|[a-z]+[_.][a-z_.]+\(\)?|os\.(?:environ(?:\.get)?|getenv)[\[(]["']\w+(?:["'][\])]?)?""",
    re.IGNORECASE,
)
# An option, a path, a setting or an address; a Java name, a column of a plan or an amount
_NOT_GENERATED = re.compile(r"^[-/$<{]|[:(]|=[^=]|\.\w+\.|#\d+L?$|^[\d.]+[a-zA-Z]{1,3}$")


def is_secret_name(name: str) -> bool:
    """True of `fs.s3a.secret.key` and `DB_PASSWORD_2`; false of `tokenizer` and `token_count`."""
    return _is_secret(name[-LONGEST_NAME:])


@lru_cache(maxsize=1024)
def _is_secret(name: str) -> bool:
    if is_header(name):
        return True
    words = [
        word
        for word in _WORD.finditer(name)
        if _WORD_ENDS.match(name, word.end(1)) and not is_header(word[1])
    ]
    if not words or _PAGE_MARKER.search(name):
        return False
    # Azure's names end in the account's host, which says nothing about the value.
    if "azure.account.key." in name and name.endswith(".net"):
        return True
    qualifier = _FOR_WHOM.sub("", name[words[-1].end(1) :])
    is_about_it = _ABOUT_A_SECRET.fullmatch(_last_part(qualifier))
    return not is_about_it or _WHOSE_PASSWORD.match(name, words[-1].start()) is not None


def _last_part(name: str) -> str:
    last = _LAST_PART.search(name[-32:])
    return last[0] if last else ""


def holds_secrets(secret_name: str) -> bool:
    """An object under `secrets` holds them; one under `secret` or `secretKeyRef` describes one."""
    return _COLLECTION.search(secret_name[-16:]) is not None


def is_secret_member(key: str) -> bool:
    """Of an object that holds secrets: true of `db`, false of `user` and `expiresAt`."""
    last = _last_part(key)
    return not (_ABOUT_A_SECRET.fullmatch(last) or _ABOUT_A_LOGIN.fullmatch(last))


def is_header(name: str) -> bool:
    return _HEADER.search(name) is not None


def is_secret_value(name: str, value: str) -> bool:
    is_working_directory = name in ("PWD", "OLDPWD") and value.startswith("/")
    is_kerberos_mode = name.endswith(".credentials") and value in ("keytab", "ccache")
    is_row_number = _NUMBER.match(value) and _TOKEN_ID.search(name[-16:])
    return not (
        is_working_directory or is_kerberos_mode or is_row_number or _NO_SECRET.fullmatch(value)
    )


def looks_generated(word: str) -> bool:
    """True of `hunter2` and `x9/Kq_7LmA`; false of words, numbers, ids, hosts and paths."""
    has_digit = any(map(str.isdigit, word))
    if len(word) < 7 or not has_digit or word.lower() == word.upper():
        return False
    is_identifier = (word.islower() or word.isupper()) and any(sign in word for sign in "_./")
    return not (is_identifier or _NOT_GENERATED.search(word))
