import re
from pathlib import Path

import pytest

from appliance.commands.settings import flags
from appliance.config.agent import ALL_SCOPES, Agent
from appliance.config.cluster import Cluster

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = (DOCS / "configuration.md").read_text()


def test_the_manuals_documents_load_together(load):
    revision = load("---\n".join(re.findall(r"```yaml\n(.*?)```", MANUAL, re.DOTALL)))
    assert revision.clusters["batch"].analyzer == {"data_skew_ratio": 5, "gc_pressure_ratio": 0.1}


@pytest.mark.parametrize("names", [Cluster.model_fields, Agent.model_fields, ALL_SCOPES])
def test_every_key_and_scope_is_documented(names):
    assert [name for name in names if f"`{name}`" not in MANUAL] == []


def test_every_flag_of_serve_is_documented():
    manual = MANUAL + (DOCS / "gitops.md").read_text()
    assert [flag.opts for flag in flags() if f"`{flag.opts[0]}`" not in manual] == []
