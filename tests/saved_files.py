"""Small files in the formats that users bring, and what seqcnn makes of them."""

import csv
import io
import json
from pathlib import Path
from typing import NamedTuple

import openpyxl
import polars as pl
import pyarrow.parquet as pq

from seqcnn.commands import init
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus.account import describe
from seqcnn.pipeline.corpus.classes import decide_task
from seqcnn.pipeline.corpus.ingestion import ingest


class Understood(NamedTuple):
    rows: list
    """Each labelled document's text, and its labels joined by `+`."""
    unlabeled: list
    said: str
    corpus: Corpus
    multilabel: bool


def save(content, name="corpus"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def understand(content=None, name="corpus", **settings):
    """As `init`, `ingest` and `split` do in turn."""
    if content is not None:
        save(content, name)
    sources = {"train": [name], "dev": [], "test": [], "unlabeled": []}
    corpus = init.plan(Path(), "offline", sources, [], [], settings, []).corpus
    account = ingest(Path(name), "train", corpus, Path("out.parquet"))
    assert account["read"] == account["kept"] + sum(account["dropped"].values())
    ingested = pl.read_parquet("out.parquet").with_columns(part=pl.lit("train"))
    rows, task, notes = decide_task(ingested, corpus)
    labelled = rows.filter(part="train").select("text", pl.col("labels").list.join("+")).rows()
    unlabeled = rows.filter(part="unlabeled")["text"].to_list()
    said = "\n".join([*describe(account), *notes])
    return Understood(labelled, unlabeled, said, corpus, task.multilabel)


def delimited(rows, header=("text", "label"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows] if header else rows)
    return text.getvalue()


def objects(rows):
    return [{"text": text, "label": label} for text, label in rows]


def json_lines(values):
    return "".join(json.dumps(value, ensure_ascii=False) + "\n" for value in values)


def parquet(table):
    file = io.BytesIO()
    pq.write_table(table, file, write_page_checksum=True)
    return file.getvalue()


def workbook(**sheets):
    """A cell may be given as (value, number format)."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Notes on this export"])
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for number, row in enumerate(rows, 1):
            for column, given in enumerate(row, 1):
                value, style = given if isinstance(given, tuple) else (given, "General")
                sheet.cell(number, column, value).number_format = style
    book.save(file)
    return file.getvalue()


def label_studio_task(text, *annotations):
    """Each annotation is a list of choices, with further keys if it comes as a pair."""

    def annotation(given):
        choices, more = given if isinstance(given, tuple) else (given, {})
        result = {"from_name": "topic", "to_name": "text", "type": "choices"}
        return {"result": [result | {"value": {"choices": choices}}], "was_cancelled": False} | more

    return {"annotations": list(map(annotation, annotations)), "data": {"text": text}, "meta": {}}


def with_class_names(table, names, column="label"):
    """As Hugging Face datasets describes a column of classes."""
    features = {column: {"names": names, "_type": "ClassLabel"}, "text": {"_type": "Value"}}
    stored = json.dumps({"info": {"features": features}})
    return table.replace_schema_metadata({"huggingface": stored})
