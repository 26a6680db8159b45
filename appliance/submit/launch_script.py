"""What a node's launch script does to a job's text, and how the text gets through it unchanged.

YARN first rewrites its own markers: `{{`, `}}` and names such as `<LOG_DIR>`. It then writes
`export NAME="value"` for each variable, and starts the driver with `bash -c "..."`.
"""

import re
from collections.abc import Iterator, Mapping

ENVIRONMENT_PREFIXES = ("spark.executorEnv.", "spark.yarn.appMasterEnv.")
NODES_VARIABLE = re.compile(r"\$[A-Z_][A-Z0-9_]*\b|\{\{[A-Z_][A-Z0-9_]*\}\}", re.ASCII)
INTERPRETED = re.compile(r'["`]|\\([\\$]|$)|\$[\w$(\[!#*?@-]|\{\{|\}\}', re.ASCII)


def shield(argument: str) -> str:
    """An application's argument, written so that the driver gets the original.

    Spark 2.4 to 4 all escape `$` and quotes, and neither backticks nor backslashes. A line
    continuation, which bash removes, keeps YARN from seeing a marker.
    """
    argument = re.sub(r'`|\\(?=[\\`$"\n])', r"\\\g<0>", argument)
    return re.sub(r"\{(?=\{)|\}(?=\})|<(?=[A-Z_]+>)", "\\g<0>\\\\\n", argument)


def interpreted_settings(conf: Mapping[str, str]) -> Iterator[str]:
    """The variables whose value would change on its way, other than by a node's own variables.

    They cannot be shielded: PySpark also hands them to its workers, without a shell.
    """
    for key, value in conf.items():
        # A `$` stays in a variable's place, so that `$$HOME` and `\$HOME` are still found.
        rest = NODES_VARIABLE.sub("$ ", value)
        if key.startswith(ENVIRONMENT_PREFIXES) and INTERPRETED.search(rest):
            yield key
