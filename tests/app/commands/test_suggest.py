"""Rounds of labelling: a sheet goes out, and comes back into training."""

import shutil
from pathlib import Path

import openpyxl
import polars as pl
import pytest
from corpora import reviews, write_csv
from workspaces import run_stages, seqcnn_command, write_params

from seqcnn import InputError
from seqcnn.model.files import read_json
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.workspace.paths import Paths

pytestmark = pytest.mark.usefixtures("here")
TORN = [f"{cue} and boring, the {noun}" for cue in ("Superb", "Eerie") for noun in ("plot", "end")]


def labels(*splits):
    rows = pl.concat(read_labels(Paths(), split) for split in splits)
    return dict(rows.select("id", pl.col("labels").list.join("+")).rows())


def test_unsure_and_varied_rows_are_picked_and_none_that_it_was_trained_on(model, trained):
    tested = set(read_labels(Paths(trained), "test")["id"])
    learnt = [row["text"] for row in reviews(400) if row["id"] not in tested]
    fresh = [row["text"] for row in reviews(100, 7)]
    write_csv("pool.csv", [{"text": text} for text in [*learnt, *fresh, *TORN * 5, " "]])
    assert seqcnn_command("suggest", model, "pool.csv", "-n", 300, "-o", "all.csv") == 0
    assert (
        90 < len(everything := set(pl.read_csv("all.csv")["text"])) == len(pl.read_csv("all.csv"))
    )
    assert everything <= {*fresh, *TORN}

    assert seqcnn_command("suggest", model, "pool.csv", "-n", 6, "-o", "few.csv") == 0
    few = pl.read_csv("few.csv")
    assert (few.columns, len(few)) == (["id", "text", "suggested", "confidence", "label"], 6)
    assert 0 < len(set(few["text"]) & set(TORN)) < len(TORN)
    assert few["confidence"].mean() < pl.read_csv("all.csv")["confidence"].mean()


def test_rows_that_have_a_label_are_passed_over(model):
    rows = [row | {"label": row["label"] * (n >= 9)} for n, row in enumerate(reviews(60, 7))]
    write_csv("export.csv", rows)
    assert seqcnn_command("suggest", model, "export.csv", "-n", 20, "-o", "out.jsonl") == 0
    assert {*pl.read_ndjson("out.jsonl")["id"]} <= {row["id"] for row in rows[:9]}


def test_a_filled_sheet_joins_training_whatever_the_corpus_s_layout_and_test_stays(model, capsys):
    Path("train.csv").write_text("".join(f"{r['label'][0]}\t{r['text']}\n" for r in reviews(60)))
    layout = "corpus.text_column=2", "corpus.label_column=1", "corpus.header=false"
    write_params(*layout, renames := 'corpus.labels={g: good, b: bad, "*": odd}')
    run_stages(last="split")
    before = labels("test"), labels("train", "dev")

    write_csv("pool.csv", [row | {"id": f"p{row['id']}", "label": ""} for row in reviews(50, 7)])
    command = "suggest", model, "pool.csv", "-n", 20, "-o", "sheet.xlsx"
    assert seqcnn_command(*command) == 0
    book = openpyxl.load_workbook("sheet.xlsx")
    [choices] = book["labels"].data_validations.dataValidation
    assert (choices.formula1, str(choices.sqref)) == ("classes!$A$1:$A$3", "E2:E21")
    assert [cell.value for cell in book["classes"]["A"]] == ["bad", "good", "odd"]
    filled = {}
    for row, label in zip(book["labels"]["A2:E13"], ["Good", "bad", "new"] * 4, strict=True):
        row[4].value, filled[row[0].value] = label, label.lower()
    book.save("sheet.xlsx")

    write_params(*layout, renames, "corpus.files.train_2=sheet.xlsx")
    run_stages(last="split")
    assert (labels("test"), labels("train", "dev")) == (before[0], before[1] | filled)
    assert read_json(Paths().task)["classes"] == ["bad", "good", "new", "odd"]
    assert len(pl.read_parquet(Paths().texts_of("unlabeled"))) == 8
    assert seqcnn_command(*command) == 1
    assert "has labels filled in" in capsys.readouterr().err


def test_a_corrected_suspect_goes_back_by_its_text_or_its_id():
    rows = reviews(300)
    wrong = {row["id"]: row["label"] for row in rows[:12]}
    for row in rows[:12]:
        row |= {"label": "odd" if row["label"] != "odd" else "bad", "text": f"-{row['text']}"}
    write_csv("train.csv", rows)
    write_params("model.kind=linear")
    run_stages(last="encode")
    run_stages("audit", "audit")
    before = labels("train", "dev"), labels("test")
    sheet = pl.read_csv(shutil.copy(Paths().suspects, "fixes.csv"), infer_schema=False)
    assert len(fixes := {key: wrong[key] for key in sheet["id"]}) > 3

    first = pl.int_range(pl.len()) == 0
    sheet = sheet.with_columns(
        label="suggested",
        id=pl.when(first).then("id").otherwise(pl.col("id").str.strip_chars_start("0")),
        text=pl.when(first).then(pl.lit("Retyped")).otherwise("text"),
    )
    sheet.write_csv("fixes.csv", separator=";")
    write_params("corpus.files.train_fixes=fixes.csv")
    run_stages(last="split")
    assert (labels("train", "dev"), labels("test")) == (before[0] | fixes, before[1])

    sheet.with_columns(id=pl.lit("nobody")).write_csv("fixes.csv")
    with pytest.raises(InputError, match=r'row 2, but no document has its text.*"nobody"'):
        run_stages(last="split")
