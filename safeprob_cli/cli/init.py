"""`safeprob init`."""

import os
import textwrap
from pathlib import Path
from typing import Any

import click

from safeprob_cli.cli.output import create_files, path_from, print_result, progress, shell_word
from safeprob_cli.commands.init.examples import data_files, examples, story
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import Labels
from safeprob_cli.model.data import FileForm
from safeprob_cli.report.escaping import defused, visible


def _complete_example(ctx: click.Context, option: click.Parameter, start: str) -> list[str]:
    return [name for name in examples() if name.startswith(start)]


@click.command()
@click.argument("file", required=False, type=click.Path(readable=False, path_type=Path))
@click.option("--example", metavar="NAME", shell_complete=_complete_example, help="Copy an example, with its data.")
@click.option("--list", "listing", is_flag=True, help="Name the examples.")
@click.option(
    "--from",
    "data",
    type=click.Path(exists=True, path_type=Path),
    help="Draft the spec from this table: CSV, JSON Lines, Parquet, Excel, SPSS, Stata or SAS.",
)
@click.option("--encoding", metavar="NAME", help="That file's encoding, if it is not UTF-8.")
@click.option("--decimal", type=click.Choice(["comma", "point"]), help="Its decimal mark, which settles 1,234.")
@click.option("--sheet", metavar="NAME", help="Its sheet, if it is a workbook with several.")
def init(file: Path | None, example: str | None, listing: bool, data: Path | None, **form: Any) -> None:
    """Write a spec to start from.

    FILE becomes a commented starter, a copy of an example, or a draft for your data. Nothing is ever overwritten.
    """
    if (example is not None) + listing + (data is not None) > 1:
        raise click.UsageError("give only one of --example, --list and --from")
    for option, value in form.items():
        if value is not None and data is None:
            raise click.UsageError(f"--{option} needs --from")
    if listing == (file is not None):
        raise click.UsageError("--list takes no FILE" if listing else "name the FILE to write, such as spec.yaml")
    if file == Path("-"):
        raise click.UsageError("init writes to a file, not to standard output")
    if file is None:
        print_result(_listing())
        return
    _check_free(file)
    if not os.path.isdir(file.parent):
        raise InputError([Fault("its folder does not exist", file=str(file))])
    questions = 0
    if data is not None:
        text, questions = _draft(data, FileForm(**form), file)
        files = {file: text.encode()}
    else:
        files = _example("starter" if example is None else example, file)
    create_files(files)
    first = "settle what it asks under `confirm`, then " if questions else ""
    lines = [*(f"Wrote {path}" for path in files), f"Next: {first}safeprob check {shell_word(str(file))}"]
    print_result(defused("".join(f"{visible(line)}\n" for line in lines)))


def _listing() -> str:
    width = max(map(len, examples())) + 2
    return "".join(
        f"{name:{width}}{textwrap.shorten(story(path), 80 - width, placeholder=' ...')}\n"
        for name, path in examples().items()
    )


def _check_free(path: Path) -> None:
    if os.path.lexists(path):
        hint = "init never overwrites; choose another name or folder"
        raise InputError([Fault("this already exists", hint=hint, file=str(path))])


def _example(name: str, file: Path) -> dict[Path, bytes]:
    """A data file that is already there, byte for byte, is left alone."""
    names = Labels(examples())
    source = examples()[names[names.index(name.removesuffix(".yaml"), "example", ())]]
    files = {file: source.read_bytes()}
    for relative, content in data_files(source).items():
        path = file.parent / relative
        if path == file:
            raise InputError([Fault("the example's data file needs this name", file=str(file))])
        if not (os.access(path, os.R_OK) and path.is_file() and path.read_bytes() == content):
            _check_free(path)
            files[path] = content
    return files


def _draft(data: Path, form: FileForm, file: Path) -> tuple[str, int]:
    from safeprob_cli.commands.init.draft import draft_spec

    with progress(True) as show:
        show(f"{data}: reading")
        return draft_spec(data, form, file, path_from(file.parent, data))
