import pytest
from click.testing import CliRunner

from appliance.commands.serve import command
from tests.support.appliance import serve, write_config


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--config absent", "--config: absent is not a folder"),
        ("--config . --max-submissions 0", "--max-submissions: Input should be greater"),
        ("--git repository --git-interval 0", "--git-interval: Input should be greater"),
        ("--git repository --git-path ../x", "--git-path: must be a folder inside"),
    ],
)
def test_a_bad_flag_is_named(arguments, message):
    result = CliRunner().invoke(command, arguments)
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr


@pytest.mark.slow
async def test_clusters_d_itself_may_be_named(tmp_path):
    folder = write_config(tmp_path / "config", [{"kind": "Cluster", "id": "a", "type": "local"}])
    async with serve(tmp_path, folder / "clusters.d") as app:
        assert len((await app.call("list_clusters"))["clusters"]) == 1
