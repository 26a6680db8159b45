"""`spark-appliance schema`."""

import json

import click

from appliance.config.json_schema import json_schema


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of clusters.d/, for editors."""
    click.echo(json.dumps(json_schema(), indent=2))
