"""The arguments and options that the commands on specs share."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import click

from safeprob_cli.errors import InputError

if TYPE_CHECKING:
    from safeprob_cli.spec.overrides import Override

F = TypeVar("F", bound=Callable[..., Any])

FORMAT_OF_SUFFIX = {".json": "json", ".md": "markdown", ".html": "html", ".htm": "html", ".xml": "junit"}


class Options(NamedTuple):
    """The values of `spec_options`."""

    specs: Sequence[str]
    data: str | None
    format: str
    exact: bool
    brief: bool
    everything: bool
    quiet: bool
    overrides: Sequence["Override"]
    output: Path | None


def _overrides(ctx: click.Context, option: click.Parameter, texts: Sequence[str]) -> list["Override"]:
    if not texts:
        return []
    from safeprob_cli.report.escaping import visible
    from safeprob_cli.spec.overrides import parse_override

    try:
        return list(map(parse_override, texts))
    except InputError as error:
        raise click.BadParameter(visible(str(error))) from None


def _output(ctx: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """None for standard output."""
    if path is not None and not path.parent.is_dir():
        raise click.BadParameter("its folder does not exist")
    return None if path == Path("-") else path


def _format(ctx: click.Context, option: click.Parameter, chosen: str | None) -> str:
    """Without `--format`, the suffix of `--output` decides."""
    output = ctx.params.get("output")
    implied = chosen or (output and FORMAT_OF_SUFFIX.get(output.suffix.lower())) or "text"
    return str(option.type.convert(implied, option, ctx))


def _one_source(ctx: click.Context, option: click.Parameter, paths: Sequence[str]) -> str | None:
    """Taking the last of several would drop the others' rows."""
    if len(paths) > 1:
        raise click.BadParameter('give it once; a pattern in quotes, such as "waves/*.csv", reads several files')
    return paths[0] if paths else None


def spec_options(*formats: str) -> Callable[[F], F]:
    """A command with these takes the fields of `Options` as keywords. Text and JSON are always among its formats."""
    decorators = [
        click.argument(
            "specs",
            metavar="SPEC...",
            nargs=-1,
            required=True,
            type=click.Path(readable=False, allow_dash=True),
        ),
        click.option(
            "--data",
            type=click.Path(readable=False, allow_dash=True),
            multiple=True,
            callback=_one_source,
            help="Read this file in place of observed.file; - is standard input.",
        ),
        click.option(
            "--format",
            type=click.Choice(["text", "json", *formats]),
            callback=_format,
            help="How to write the result. By default, as the suffix of --output says, or else as text.",
        ),
        click.option("--exact", is_flag=True, help="Write exact numbers as fractions, however long."),
        click.option("--brief", is_flag=True, help="Leave out the detailed tables."),
        click.option("--all", "everything", is_flag=True, help="Show every row of long tables."),
        click.option("-q", "--quiet", is_flag=True, help="Print only errors; the exit code has the result."),
        click.option(
            "--set",
            "overrides",
            metavar="KEY=VALUE",
            multiple=True,
            callback=_overrides,
            help="Override a key of the spec, as in --set message_selector.bias=3.",
        ),
        click.option(
            "-o",
            "--output",
            type=click.Path(dir_okay=False, readable=False, path_type=Path),
            callback=_output,
            is_eager=True,
            help="Write the result to this file, whole or not at all.",
        ),
    ]

    def decorate(command: F) -> F:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def focus_options(command: F) -> F:
    """For the commands on one update and one task, which take `update` and `task` besides."""
    command = spec_options("markdown", "html")(command)
    command = click.option("--task", metavar="NAME", help="By default, the update's worst.")(command)
    return click.option("--update", metavar="NAME", help="By default, one that fails a gate, or else naive.")(command)
