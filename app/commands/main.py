"""The `seqcnn` command. Each subcommand imports what it needs, so that the others start quickly."""

import shlex
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from seqcnn import InputError, load
from seqcnn.commands.options import (
    Assignments,
    Header,
    IdColumn,
    Input,
    Json,
    LabelColumns,
    Lines,
    Model,
    Output,
    Port,
    Quoting,
    Sources,
    TextColumns,
)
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
    out_of_scope: Sources = None,
    vectors: Annotated[
        list[str] | None, Option(help="Adds a channel: a file or a spaCy model.")
    ] = None,
    encoder: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A sentence encoder's hub name or folder; repeatable."),
    ] = None,
    text_column: TextColumns = None,
    label_column: LabelColumns = None,
    id_column: IdColumn = None,
    assignments: Assignments = None,
) -> None:
    """Make a workspace, for your files or for the preset's own corpus."""
    from seqcnn.commands.init import create, plan

    given = {"train": train, "dev": dev, "test": test, "unlabeled": unlabeled}
    given["out_of_scope"] = out_of_scope
    sources = {split: own or [] for split, own in given.items()}
    corpus = _columns(text_column, label_column, id_column)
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
def suggest(
    model: Model,
    source: Input,
    count: Annotated[int, Option("-n", min=1, max=5000, help="The number of rows.")] = 100,
    output: Output = None,
    text_column: TextColumns = None,
    id_column: IdColumn = None,
    lines: Lines = False,
    header: Header = None,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
) -> None:
    """Pick the rows that are most worth labelling, as a sheet to fill in."""
    from seqcnn.commands.sources import Columns, read_source
    from seqcnn.commands.suggest import check_not_filled, suggest
    from seqcnn.commands.writers import checked_output, write_tables
    from seqcnn.pipeline.corpus.readers.table import Request

    request = Request(encoding=encoding, quoting=quoting, sheet=sheet, header=header, lines=lines)
    output = output and check_not_filled(checked_output(output, model, source))
    blocks = read_source(model, source, request, Columns(text_column, id_column, keep_labels=True))
    classifier = load(model)
    write_tables(iter([suggest(classifier, blocks, count)]), output, classifier.task)
    log.info("Fill in the label column, add the file to corpus.files as train_2, and train again.")


@app.command()
def evaluate(
    model: Model,
    sources: Annotated[list[Path], Argument(metavar="FILE...", help="Files or folders.")],
    against: Annotated[
        Path | None, Option(metavar="MODEL", help="Another classifier, to compare with.")
    ] = None,
    by: Annotated[
        str | None, Option(metavar="COLUMN", help="Scores each of its values; dates go by month.")
    ] = None,
    as_json: Json = False,
    text_column: TextColumns = None,
    label_column: LabelColumns = None,
    id_column: IdColumn = None,
    header: Header = None,
    encoding: str | None = None,
    quoting: Quoting = "auto",
    sheet: str | None = None,
    date_order: Literal["auto", "dmy", "mdy", "ymd"] = "auto",
) -> None:
    """Score a classifier on new files. With no labels, say whether their texts have drifted."""
    from seqcnn.commands import display, summaries
    from seqcnn.commands.evaluate import evaluate
    from seqcnn.commands.new_labels import NewFile

    given = _columns(text_column, label_column, id_column)
    given |= {"header": header, "encoding": encoding, "quoting": quoting, "sheet": sheet}
    classifier = load(model)
    files = [NewFile(source, classifier, given, by) for source in sources]
    result = evaluate(files, load(against) if against else None, date_order)
    display.as_json(result) if as_json else display.as_lines(summaries.of_evaluation(result))


@app.command()
def info(model: Model, as_json: Json = False) -> None:
    """Say which data, params and version made a classifier."""
    from seqcnn.commands import display, summaries
    from seqcnn.model.saving import manifest

    with manifest.opened(model) as stored:
        facts = stored.facts()
    display.as_json(facts) if as_json else display.as_lines(summaries.of_info(facts))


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
    as_json: Json = False,
) -> None:
    """Show which sentences and phrases decide a text's label."""
    from seqcnn.commands import display

    explanation = load(model).explain(sys.stdin.read() if text == "-" else text, label)
    display.as_json(asdict(explanation)) if as_json else display.in_colour(explanation)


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


def _columns(text: list[str] | None, label: list[str] | None, id: str | None) -> dict[str, object]:
    """As params of `corpus`."""
    named = {"text_column": text, "label_column": label, "id_column": [id] if id else None}
    return {param: names if names[1:] else names[0] for param, names in named.items() if names}


def main() -> None:
    collect_less()
    with printing(), unwinding_on_signals():
        try:
            app()
        except (InputError, OSError) as error:
            full = "The disk is full. Earlier results are whole: free some space, and run again."
            log.error(f"Error: {full if is_full_disk(error) else error}")
            sys.exit(1)
