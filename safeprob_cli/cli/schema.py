"""`safeprob schema`."""

import json

import click

from safeprob_cli.cli.output import print_result


@click.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for editors.

    \b
    Save it with `safeprob schema > safeprob.schema.json`, and start a spec with:
      # yaml-language-server: $schema=safeprob.schema.json
    """
    from safeprob_cli.spec.schema import spec_schema

    print_result(json.dumps(spec_schema(), indent=2) + "\n")
