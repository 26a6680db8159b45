"""spark-submit's command line, as people type it, read into a Job. Nothing is judged here."""

import difflib
import json
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from appliance import limits
from appliance.errors import InvalidArgument, TooLarge
from appliance.submit.job import OPTION_FOR_SETTING, ROLES, Job, JobFile, Role

USAGE = "Write options, then one .py or .jar, then its arguments: --executor-memory 4g job.py 2024."
PROGRAM = re.compile(r"(\S*/)?spark[0-9]?-submit")

SETTING_FOR_OPTION = {option: key for key, option in OPTION_FOR_SETTING.items()}
ROLE_FOR_OPTION = {f"--{role}": role for role in ROLES}
ROLE_FOR_SETTING: dict[str, Role] = {
    "spark.jars": "jars",
    "spark.files": "files",
    "spark.archives": "archives",
    "spark.submit.pyFiles": "py-files",
    "spark.yarn.dist.jars": "jars",
    "spark.yarn.dist.files": "files",
    "spark.yarn.dist.archives": "archives",
    "spark.yarn.dist.pyFiles": "py-files",
}
RENAMED_SETTINGS = {
    "spark.yarn.driver.memoryOverhead": "spark.driver.memoryOverhead",
    "spark.yarn.executor.memoryOverhead": "spark.executor.memoryOverhead",
}
SHORT_OPTIONS = {"-c": "--conf", "-v": "--verbose", "-h": "--help"}
SWITCHES = {"--help", "--load-spark-defaults", "--supervise", "--verbose", "--version"}
OPTIONS_WITH_A_VALUE = {
    *SETTING_FOR_OPTION,
    *ROLE_FOR_OPTION,
    *("--class", "--conf", "--kill", "--status", "--remote", "--total-executor-cores"),
    *("--driver-class-path", "--driver-default-class-path"),
    *("--driver-java-options", "--driver-library-path"),
    *("--packages", "--exclude-packages", "--repositories"),
    *("--keytab", "--principal", "--proxy-user", "--properties-file", "--extra-properties-file"),
}
OPTIONS = SWITCHES | OPTIONS_WITH_A_VALUE


def split_words(args: str | Sequence[str]) -> list[str]:
    """One string is split as a shell would split it, but nothing in it is expanded.

    A long one takes a while: call it in a thread.
    """
    given = [args] if isinstance(args, str) else list(args)
    _check_size(given)
    whole_line = len(given) == 1 and re.match(r"\s*(-|\S*spark[0-9]?-submit\s)", given[0])
    words = _split_line(given[0]) if isinstance(args, str) or whole_line else given
    _check_size(words)
    return words[1:] if words and PROGRAM.fullmatch(words[0]) else words


def parse(words: Sequence[str], conf: Mapping[str, str] | None = None) -> Job:
    """`conf` lies beneath the words. Without a script or jar, the main file's location is empty."""
    rest = iter(words)
    settings = list((conf or {}).items())
    options: dict[str, str | None] = {}
    files: list[JobFile] = []
    main = ""
    for word in rest:
        if not word.startswith("-"):
            main = word
            break
        option, value = _option(word, rest)
        if option == "--conf":
            settings.append(_setting(value or ""))
        elif option in ROLE_FOR_OPTION:
            files += _files(value or "", ROLE_FOR_OPTION[option])
        else:
            options[option] = value
    # As in spark-submit, an option beats --conf wherever it stands.
    for option in [option for option in options if option in SETTING_FOR_OPTION]:
        settings.append((SETTING_FOR_OPTION[option], options.pop(option) or ""))
    for key, value in settings:
        if key in ROLE_FOR_SETTING:
            files += _files(value, ROLE_FOR_SETTING[key])
    return Job(
        main=JobFile(main),
        main_class=options.pop("--class", None),
        arguments=tuple(rest),
        dependencies=tuple(dict.fromkeys(files)),
        conf={RENAMED_SETTINGS.get(k, k): v for k, v in settings if k not in ROLE_FOR_SETTING},
        options=options,
    )


def _check_size(words: list[str]) -> None:
    sizes = (len(word.encode(errors="replace")) for word in words)
    if len(words) > limits.SUBMIT_WORDS or sum(sizes) > limits.SUBMIT_BYTES:
        raise TooLarge(
            f"args is over {limits.SUBMIT_WORDS} words or {limits.SUBMIT_BYTES // limits.KB} KB.",
            "Upload the long part as a file, and pass it with --files.",
        )


def _split_line(line: str) -> list[str]:
    if re.match(r'\s*\[\s*"', line):  # Some clients send a list as its JSON text.
        return _json_words(line)
    # A backslash at a line's end joins lines, except inside single quotes.
    pieces = r"""('[^']*')|"(?:[^"\\]|\\.)*"|\\\r?\n|\\."""
    line = re.sub(pieces, lambda m: m[1] or re.sub(r"\\\r?\n", "", m[0]), line, flags=re.DOTALL)
    try:
        return shlex.split(line)
    except ValueError as error:
        raise InvalidArgument(
            f"args cannot be split: {str(error).lower()}.", "Close the quote, or send a list."
        ) from None


def _json_words(line: str) -> list[str]:
    with suppress(ValueError, RecursionError):
        words: list[str] = json.loads(line, parse_int=str, parse_float=str)
        if all(isinstance(word, str) for word in words):
            return words
    raise InvalidArgument(
        "args looks like a list, but is not a JSON list of strings.", "Quote every word in it."
    )


def _option(word: str, rest: Iterator[str]) -> tuple[str, str | None]:
    name, *attached = re.split(r"=| +", word, maxsplit=1)
    option = SHORT_OPTIONS.get(name, name)
    if option not in OPTIONS:
        similar = difflib.get_close_matches(option[:100], OPTIONS, n=1)
        raise InvalidArgument(
            f"spark-submit has no option {name!r}.",
            f"Did you mean {similar[0]}?" if similar else USAGE,
        )
    if option in SWITCHES:
        if attached:
            raise InvalidArgument(f"{option} takes no value.", USAGE)
        return option, None
    value = attached[0] if attached else next(rest, "")
    if not value.strip() or value.startswith("--"):
        raise InvalidArgument(f"{option} needs a value.", USAGE)
    return option, value


def _setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip():
        raise InvalidArgument("--conf needs key=value.", "Write --conf spark.speculation=true.")
    return key.strip(), value


def _files(text: str, role: Role) -> list[JobFile]:
    items = [item.strip().partition("#") for item in text.split(",") if item.strip()]
    return [JobFile(location, role, alias or None) for location, _, alias in items]
