"""The `seqcnn` command. Each subcommand imports what it needs, so that the others start quickly."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from seqcnn import InputError, load
from seqcnn.model.errors import is_full_disk, require
from seqcnn.model.files import unwinding_on_signals
from seqcnn.model.log import log, printing, progress
from seqcnn.pipeline.execution.processes import collect_less

app = Typer(
    help="From a file of labelled documents to an accurate classifier.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Model = Annotated[Path, Argument(help="A classifier's folder, such as output/classifier.")]
Sources = Annotated[list[str] | None, Option(metavar="FILE", help="A path or URL; repeatable.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Sets a param; may be repeated.")
]
TextColumns = Annotated[list[str] | None, Option(metavar="NAME", help="A text column; repeatable.")]
IdColumn = Annotated[str | None, Option(metavar="NAME", help="The column that names each row.")]
Input = Annotated[Path, Argument(metavar="INPUT", help="A file or folder; - is standard input.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")
]
Lines = Annotated[bool, Option("--lines", help="Each line is a text, with no header.")]
Quoting = Literal["auto", "standard", "backslash", "single", "none"]
Header = Annotated[bool | None, Option(help="Whether the first row names the columns.")]
Port = Annotated[int, Option(min=1, max=65535)]


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    preset: Annotated[
        str, Option(help="default, offline, fast, best, imdb-paper or yelp-paper.")
    ] = "default",
    train: Sources = None,
    dev: Sources = None,
    test: Sources = None,
    unlabeled: Sources = None,
    vectors: Annotated[
        list[str] | None, Option(help="Adds a channel: a file or a spaCy model.")
    ] = None,
    encoder: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A sentence encoder's hub name or folder; repeatable."),
    ] = None,
    text_column: TextColumns = None,
    label_column: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="The column of the class; repeat it for a 0/1 column each."),
    ] = None,
    id_column: IdColumn = None,
    assignments: Assignments = None,
) -> None:
    """Make a workspace, for your files or for the preset's own corpus."""
    from seqcnn.commands.init import create, plan

    given = {"train": train, "dev": dev, "test": test, "unlabeled": unlabeled}
    sources = {split: own or [] for split, own in given.items()}
    columns = {"text_column": text_column, "label_column": label_column}
    corpus: dict[str, object] = {
        key: own if own[1:] else own[0] for key, own in columns.items() if own
    }
    corpus |= {"id_column": id_column} if id_column else {}
    params = plan(folder, preset, sources, vectors or [], encoder or [], corpus, assignments or [])
    create(folder, params)
    print(f"Look over its params.yaml, then run:\n  cd {shlex.quote(str(folder))}\n  dvc repro")


@app.command()
def upgrade() -> None:
    """Bring this workspace's dvc.yaml up to date. Your own stages stay."""
    from seqcnn.pipeline.config.params_file import read_tree
    from seqcnn.pipeline.workspace.upgrading import upgrade

    old = upgrade(read_tree())
    print(f"dvc.yaml is up to date. The old one is {old}." if old else "dvc.yaml is up to date.")


@app.command()
def flow(assignments: Assignments = None) -> None:
    """Run this workspace as one Prefect flow run."""
    from seqcnn.pipeline.flow.launch import run_once

    run_once(assignments or [])


@app.command()
def ui(port: Port = 4200) -> None:
    """Start Prefect's UI, with this workspace's flow ready to run."""
    from seqcnn.pipeline.flow.launch import serve_ui

    serve_ui(port)


@app.command()
def predict(
    model: Model,
    source: Input,
    output: Output = None,
    text_column: TextColumns = None,
    id_column: IdColumn = None,
    keep: Annotated[
        list[str] | None, Option(metavar="NAME", help="Carries a column along.")
    ] = None,
    keep_all: Annotated[bool, Option("--keep-all", help="Carries every column along.")] = False,
    lines: Lines = False,
    header: Header = None,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="A Dask scheduler to score on.")
    ] = None,
) -> None:
    """Label each row of a file."""
    from seqcnn.commands.predict import predict_blocks
    from seqcnn.commands.sources import Columns, read_source
    from seqcnn.commands.writers import checked_output, write_tables
    from seqcnn.pipeline.corpus.readers.table import Request

    request = Request(encoding=encoding, quoting=quoting, sheet=sheet, header=header, lines=lines)
    columns = Columns(text_column, id_column, keep or [], keep_all)
    output = output and checked_output(output, model, source)
    blocks = read_source(model, source, request, columns)
    results = predict_blocks(model, source, blocks, scheduler)
    write_tables(progress(results, "Predicting") if output else results, output)


@app.command()
def similar(
    model: Model,
    source: Input,
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="The texts to look for.")],
    top: Annotated[int, Option(min=1, help="Documents to list for each text.")] = 5,
    output: Output = None,
    text_column: TextColumns = None,
    id_column: IdColumn = None,
    lines: Lines = False,
    header: Header = None,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
) -> None:
    """Find the documents of a file that are nearest to a text."""
    from seqcnn.commands.similar import find_similar
    from seqcnn.commands.sources import Columns, read_source
    from seqcnn.commands.writers import checked_output, write_tables
    from seqcnn.pipeline.corpus.readers.table import Request

    request = Request(encoding=encoding, quoting=quoting, sheet=sheet, header=header, lines=lines)
    output = output and checked_output(output, model, source)
    blocks = read_source(model, source, request, Columns(text_column, id_column))
    write_tables(iter([find_similar(load(model), blocks, texts, top)]), output)


@app.command()
def next_word(
    model: Annotated[Path, Argument(help="A language model's folder: data/language_model.")],
    text: str,
    top: Annotated[int, Option(min=1, help="Words to list.")] = 10,
) -> None:
    """List the words that are likeliest to follow a text."""
    from seqcnn.model.language_model import LanguageModel

    for word, probability in LanguageModel.open(model).next_words(text, top):
        print(f"{probability:.4f}\t{word}")


@app.command()
def explain(
    model: Model,
    text: Annotated[str, Argument(help="The text to explain; - is standard input.")] = "-",
    label: Annotated[
        str | None, Option(help="The class to explain; by default the likeliest.")
    ] = None,
    as_json: Annotated[bool, Option("--json")] = False,
) -> None:
    """Show which sentences and phrases decide a text's label."""
    from seqcnn.commands import display

    explanation = load(model).explain(sys.stdin.read() if text == "-" else text, label)
    (display.as_json if as_json else display.in_colour)(explanation)


@app.command()
def serve(model: Model, port: Port = 8000, host: str = "127.0.0.1") -> None:
    """Answer /predict and /explain over HTTP, with a page to try texts on."""
    from seqcnn.server.api import serve

    serve(load(model), host, port)


@app.command()
def export(
    model: Model, output: Annotated[Path, Option("--output", "-o")] = Path("classifier.onnx")
) -> None:
    """Write the whole classifier as one ONNX graph."""
    from seqcnn.commands.writers import checked_output

    require("onnx", "Exporting")
    load(model).export(checked_output(output, model))
    print(f"Wrote {output}")


@app.command()
def stage(name: str, key: Annotated[str | None, Argument()] = None) -> None:
    """Run one stage, as dvc.yaml does. To have it cached, use `dvc repro`."""
    from seqcnn.pipeline.runner import run_stage

    run_stage(name, key)


def main() -> None:
    collect_less()
    with printing(), unwinding_on_signals():
        try:
            app()
        except (InputError, OSError) as error:
            full = "The disk is full. Earlier results are whole: free some space, and run again."
            log.error(f"Error: {full if is_full_disk(error) else error}")
            sys.exit(1)
