"""`safeprob init`."""

import os
import textwrap
from pathlib import Path

import click

from safeprob_cli.cli.output import create_files, path_from, print_result, progress, shell_word
from safeprob_cli.commands.init.examples import data_files, examples, story
from safeprob_cli.commands.init.text import STARTER, draft_text
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import Labels
from safeprob_cli.report.escaping import defused, visible


def _complete_example(ctx: click.Context, option: click.Parameter, start: str) -> list[str]:
    return [name for name in examples() if name.startswith(start)]


@click.command("init")
@click.argument("file", required=False, type=click.Path(readable=False, path_type=Path))
@click.option("--example", metavar="NAME", shell_complete=_complete_example, help="Copy an example, with its data.")
@click.option("--list", "listing", is_flag=True, help="Name the examples.")
@click.option(
    "--from",
    "data",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Draft the spec from this CSV, TSV or Parquet file.",
)
@click.option("--encoding", metavar="NAME", help="That file's encoding, if it is not UTF-8.")
def command(file: Path | None, example: str | None, listing: bool, data: Path | None, encoding: str | None) -> None:
    """Write a spec to start from.

    FILE becomes a commented starter, a copy of an example, or a draft for your data. Nothing is ever overwritten.
    """
    if (example is not None) + listing + (data is not None) > 1:
        raise click.UsageError("give only one of --example, --list and --from")
    if encoding is not None and data is None:
        raise click.UsageError("--encoding needs --from")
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
    if example is not None:
        files = _example(example, file)
    elif data is not None:
        files = {file: _draft(data, encoding, file).encode()}
    else:
        files = {file: STARTER.encode()}
    create_files(files)
    lines = [*(f"Wrote {path}" for path in files), f"Next: safeprob check {shell_word(str(file))}"]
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


def _draft(data: Path, encoding: str | None, file: Path) -> str:
    """The draft is compiled before it is written, so that a fault in the data is reported now."""
    from safeprob_cli.commands.init.draft import guess_spec
    from safeprob_cli.commands.init.profiles import open_sheet
    from safeprob_cli.compile.load import SpecFile

    relative = path_from(file.parent, data)
    with progress(True) as show:
        show(f"{data}: reading")
        try:
            with open_sheet(data, encoding or "utf-8") as sheet:
                text = draft_text(guess_spec(sheet), relative, encoding)
            SpecFile(str(file), text.encode(), file.parent).compile()
        except InputError as error:
            raise InputError(fault._replace(file=str(data)) for fault in error.faults) from None
    return text
