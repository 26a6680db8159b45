"""Secrets that are known by their own shape, with no name before them."""

from collections.abc import Iterator

from appliance.masking.programs import PROGRAMS, option_secrets
from appliance.masking.scanning import WIDE_COLON, Span, scanner

_SIGNED = r"sig|signature|x-(?:amz|goog)-signature|delegation|key|auth|jwt|ticket|pass|pw"
_TOKEN_PREFIX = (
    r"gh[opsu]_|github_pat_|glpat-|AGE-SECRET-KEY-|sk-(?:ant|proj)-|sk_live_|sparkmcp_|xox[abprs]-"
    r"|AIza|ya29\.|hvs\."
)
_IN_CHINESE = "密码|口令|密钥"
_KEY_LABEL = r"PRIVATE KEY(?: BLOCK)?-----"
_SLASHES = r":\\*/\\*/"
_IN_CODE = r"[\w.~%+/=-]"
_B64 = "[A-Za-z0-9+/]"
_COLON = rf"(?:O[g-v]|{_B64}[DTjz][o-r]|{_B64}{{3}}6)"
ENCODED_LOGIN = rf"(?:(?:{_B64}{{4}})+{_COLON}|{_B64}{{3}}6){_B64}+=*"
"""`user:password` in base64, known by the three ways in which a colon comes out."""

# Each is a sign that a JSON string keeps too, and a pattern whose group is the secret.
_SHAPES = {
    rf"""{_SLASHES}[^\s/:]*:(?:[^\s/]|[^\s\d/]\S*)*@""": (
        rf"""{_SLASHES}[^\s/:"'<>?#\[]*:([^\s/"<>]+|[^\s\d/"<>][^\s"<>@:]*)@"""
    ),
    rf"{_SLASHES}[\w-]{{20}}[\w-]*@": rf"https?{_SLASHES}([\w-]{{20}}[\w-]*)@",
    "jdbc:oracle:": r"""jdbc:oracle:\w+:[\w$#.]+/("[^"\s]*"|[^\s@/"]+)@""",
    rf"(?i:(?:[?&;]|\\u0026)(?:{_SIGNED})=)": (
        rf"""(?i)(?:[?&]|&amp;|\\u0026)(?:{_SIGNED})=([^\s&"'<>\\#,;)\]]+)"""
    ),
    # An OAuth code or an Azure function's key, but no status or error code
    r"(?:[?&;]|\\u0026)code=": (
        rf"(?:[?&]|&amp;|\\u0026)code=({_IN_CODE}{{15}}{_IN_CODE}*[a-z\d=]{_IN_CODE}*)"
    ),
    r"""auth[\\"']* ?:""": rf"""\bauth[\\"']* ?: ?[\\"']*({ENCODED_LOGIN})""",  # Docker's
    "(?i:identified (?:by|with) )": (
        r"""(?i:identified (?:with \w+ )?by) +(?:'([^'\n]+)|"([^"\n]+))"""
        r"""|IDENTIFIED BY +([^\s;'"\\]+)"""
    ),
    _IN_CHINESE: rf"(?:{_IN_CHINESE}) *(?:[:=]|{WIDE_COLON}) *([!#-&(-\[\]-~]+)",
    r"hooks\.slack\.com": r"hooks\.slack\.com/services/\w+/\w+/(\w+)",
    "Bearer |Basic |Negotiate ": (
        r"\b(?:Bearer|Basic|Negotiate) ((?:[\w.~+/-]{7}[\w.~+/-]*[0-9=]|[\w~+/-]{24})[\w.~+/=-]*)"
    ),
    _KEY_LABEL: (
        rf"-----BEGIN [A-Z0-9 ]*{_KEY_LABEL}"
        r"((?:[\w+/=\s]|\\+[nr/]|Proc-Type: \S+|DEK-Info: [\w,-]+|[:,.]|-\w)+)"
    ),
    rf"eyJ|A[KS]IA|{_TOKEN_PREFIX}": (
        r"\b(eyJ[\w-]{8}[\w-]*\.eyJ[\w-]+\.[\w-]*|A[KS]IA[A-Z0-9]{16}\b"
        rf"|(?:{_TOKEN_PREFIX})[\w-]{{16}}[\w.-]*)"
    ),
    "(?:sk-|hf_|dapi)[A-Za-z0-9]{16}": r"\b((?:sk-|hf_|dapi)[A-Za-z0-9]{32}[\w-]*)",
    # These have no group: the secret is one of the options that follow.
    PROGRAMS: rf"(?:\b|\\n){PROGRAMS}",
}
SIGNS = "|".join(_SHAPES)
_ANY_SHAPE = scanner("|".join(f"(?:{shape})" for shape in _SHAPES.values()))


def shaped_secrets(text: bytes) -> Iterator[Span]:
    programs = []
    for found in _ANY_SHAPE.finditer(text):
        if found.lastindex:
            yield found.span(found.lastindex)
        else:
            programs.append(found.span())
    yield from option_secrets(text, programs)
