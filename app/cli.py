"""The `seqcnn` command. Each subcommand imports what it needs, so that the others start quickly."""

import shlex
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from seqcnn import InputError, load
from seqcnn.model.errors import is_full_disk, require
from seqcnn.model.files import unwinding_on_signals
from seqcnn.pipeline.processes import collect_less

app = Typer(
    help="From a file of labelled documents to an accurate classifier.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Model = Annotated[Path, Argument(help="A classifier's folder, such as output/classifier.")]
Sources = Annotated[
    list[str] | None, Option(metavar="FILE", help="A path or URL; may be repeated.")
]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Sets a param; may be repeated.")
]
TextColumns = Annotated[list[str] | None, Option(metavar="NAME", help="Repeat it to join columns.")]
Column = Annotated[str | None, Option(metavar="NAME")]
Input = Annotated[Path, Argument(metavar="INPUT", help="A file or folder; - is standard input.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help=".csv, .tsv, .jsonl, .parquet or .xlsx")
]
Lines = Annotated[bool, Option("--lines", help="Each line is a text, with no header.")]
Quoting = Literal["auto", "standard", "none"]
Port = Annotated[int, Option(min=1, max=65535)]


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    preset: Annotated[str, Option(help="default, best, imdb-paper or yelp-paper.")] = "default",
    train: Sources = None,
    dev: Sources = None,
    test: Sources = None,
    unlabeled: Sources = None,
    vectors: Annotated[
        list[str] | None, Option(help="Adds a channel: a file or a spaCy model.")
    ] = None,
    text_column: TextColumns = None,
    label_column: Column = None,
    id_column: Column = None,
    assignments: Assignments = None,
) -> None:
    """Make a workspace, for your files or for the preset's own corpus."""
    from seqcnn.pipeline import workspace

    sources = {
        "train": train or [],
        "dev": dev or [],
        "test": test or [],
        "unlabeled": unlabeled or [],
    }
    text = text_column[0] if text_column and len(text_column) == 1 else text_column
    columns = {"text_column": text, "label_column": label_column, "id_column": id_column}
    corpus = {param: name for param, name in columns.items() if name}
    workspace.create(
        folder, workspace.plan(folder, preset, sources, vectors or [], corpus, assignments or [])
    )
    print(f"Look over its params.yaml, then run:\n  cd {shlex.quote(str(folder))}\n  dvc repro")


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
    id_column: Column = None,
    keep: Annotated[
        list[str] | None, Option(metavar="NAME", help="Carries a column along.")
    ] = None,
    keep_all: Annotated[bool, Option("--keep-all", help="Carries every column along.")] = False,
    lines: Lines = False,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Of Dask; in a workspace, runtime.scheduler.")
    ] = None,
) -> None:
    """Label each row of a file."""
    from seqcnn.batch import choose_workers, predict_blocks
    from seqcnn.pipeline.console import progress
    from seqcnn.pipeline.readers.table import Request
    from seqcnn.sources import Columns, read_source
    from seqcnn.writers import checked_output, write_tables

    request = Request(encoding=encoding, quoting=quoting, sheet=sheet, lines=lines)
    columns = Columns(text_column, id_column, keep or [], keep_all)
    output = output and checked_output(output, model, source)
    blocks = read_source(model, source, request, columns)
    results = predict_blocks(model, blocks, choose_workers(source, scheduler))
    write_tables(progress(results, "Predicting") if output else results, output)


@app.command()
def similar(
    model: Model,
    source: Input,
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="What to look for.")],
    top: Annotated[int, Option(min=1, help="Documents to list for each text.")] = 5,
    output: Output = None,
    text_column: TextColumns = None,
    id_column: Column = None,
    lines: Lines = False,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
) -> None:
    """Find the documents of a file that are nearest to a text."""
    from seqcnn.pipeline.readers.table import Request
    from seqcnn.similar import find_similar
    from seqcnn.sources import Columns, read_source
    from seqcnn.writers import checked_output, write_tables

    request = Request(encoding=encoding, quoting=quoting, sheet=sheet, lines=lines)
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
    text: Annotated[str, Argument(help="The text; - is standard input.")] = "-",
    label: Annotated[
        str | None, Option(help="The class to explain; by default the likeliest.")
    ] = None,
    as_json: Annotated[bool, Option("--json")] = False,
) -> None:
    """Show which sentences and phrases decide a text's label."""
    from seqcnn import display

    explanation = load(model).explain(sys.stdin.read() if text == "-" else text, label)
    (display.as_json if as_json else display.in_colour)(explanation)


@app.command()
def serve(model: Model, port: Port = 8000, host: str = "127.0.0.1") -> None:
    """Answer /predict and /explain over HTTP, with a page to try texts on."""
    from seqcnn.server import serve

    serve(load(model), host, port)


@app.command()
def export(
    model: Model, output: Annotated[Path, Option("--output", "-o")] = Path("classifier.onnx")
) -> None:
    """Write the whole classifier as one ONNX graph."""
    require("onnx", "Exporting")
    from seqcnn.model.onnx.graph import export
    from seqcnn.writers import checked_output

    export(load(model), checked_output(output, model))
    print(f"Wrote {output}")


@app.command()
def stage(name: str, key: Annotated[str | None, Argument()] = None) -> None:
    """Run one stage, as dvc.yaml does. To have it cached, use `dvc repro`."""
    from seqcnn.pipeline.runner import run_stage

    run_stage(name, key)


def main() -> None:
    collect_less()
    try:
        with unwinding_on_signals():
            app()
    except (InputError, OSError) as error:
        from seqcnn.pipeline.console import say

        full = "The disk is full. Earlier results are whole: free some space, and run again."
        say(f"Error: {full if is_full_disk(error) else error}")
        sys.exit(1)
