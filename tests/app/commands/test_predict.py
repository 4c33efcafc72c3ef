import csv
import io
import json
import shutil
import signal
from pathlib import Path

import openpyxl
import pytest
from corpora import reviews, write_csv
from workspaces import contents, eventually, seqcnn_command, start

from seqcnn.pipeline.corpus import records
from seqcnn.pipeline.corpus.readers import read_tables
from seqcnn.pipeline.corpus.readers.table import Request, as_text

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def predict(model, capsys):
    def printed_rows(*arguments, model=model):
        capsys.readouterr()
        assert seqcnn_command("predict", model, *arguments) == 0
        return list(csv.DictReader(io.StringIO(capsys.readouterr().out)))

    return printed_rows


def test_one_row_out_for_each_row_in(predict, classifier, monkeypatch):
    monkeypatch.setattr(records, "_BLOCK_ROWS", 7)
    rows = [*reviews(27, 5), {"id": "1.10", "text": "", "label": ""}]
    write_csv("new.csv", [*rows[:9], dict.fromkeys(rows[0], ""), *rows[9:]])
    found = predict("new.csv")
    assert list(found[0]) == [
        "id",
        "label",
        "confidence",
        "empty",
        "p_bad",
        "p_good",
        "p_odd",
        "needs_review",
    ]
    assert [row["id"] for row in found] == [row["id"] for row in rows]
    assert [row["empty"] for row in found] == ["false"] * 27 + ["true"]
    texts = [row["text"] for row in rows]
    assert [row["label"] for row in found] == list(classifier.predict(texts))
    assert [row["needs_review"] == "true" for row in found] == list(classifier.needs_review(texts))
    assert [float(row["p_odd"]) for row in found] == pytest.approx(
        classifier.predict_proba(texts)[:, 2], abs=1e-4
    )


def test_it_reads_as_training_does_and_says_what_it_left_out(predict, model, capsys):
    Path("bare.tsv").write_text("7\tSuperb and moving\n8\tDull\n")
    assert [row["id"] for row in predict("bare.tsv", "--text-column", 2, "--id-column", 1)] == [
        "7",
        "8",
    ]
    Path("nested.json").write_text('[{"data": {"body": "Dull", "on": "May"}}]')
    [row] = predict("nested.json", "--text-column", "data.body", "--keep", "data.on")
    assert (row["empty"], row["data.on"]) == ("false", "May")

    Path("joined.csv").write_text("id,text\n1,Dull\n\ufeffid,text\n2,Superb\n")
    assert seqcnn_command("predict", model, "joined.csv") == 0
    printed = capsys.readouterr()
    assert len(printed.out.splitlines()) == 3
    assert "1 lines were left out (repeated header): 3" in printed.err


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.jsonl", "out.parquet", "OUT.XLSX"])
def test_the_extension_picks_the_format_and_columns_come_along(predict, name):
    Path("new.csv").write_text("Title\n\nReview;Label;Note\nSuperb and moving;x;=1+1\n")
    predict("new.csv", "--text-column", "review", "--keep-all", "--output", name)
    [(_, row)] = next(read_tables(Path(name), Request(text_columns=("id",)))).rows
    assert [as_text(row[key]) for key in ("id", "label", "Label", "Note")] == [
        "1",
        "good",
        "x",
        "'=1+1" if name.endswith("sv") else "=1+1",
    ]
    if name == "OUT.XLSX":
        assert "f" not in {cell.data_type for cell in openpyxl.load_workbook(name).active[2]}


@pytest.mark.parametrize("cell", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1+1", "＝1+1"])
def test_what_a_spreadsheet_would_run_stays_text_and_numbers_stay_numbers(predict, cell):
    write_csv("new.csv", [{"id": own, "text": "Fine", "=B1": own} for own in (cell, "-5", "+1e3")])
    found = predict("new.csv", "--keep", "=B1")
    assert [row["id"] for row in found] == [f"'{cell}", "-5", "+1e3"]
    assert [row["'=B1"] for row in found] == [row["id"] for row in found]


def test_a_workbook_holds_a_text_whole_or_is_not_written(model, predict, capsys):
    texts = ["a\uffffb", "_x0041_", "bell\x07 and\r\nline", "x" * 32_767]
    Path("new.jsonl").write_text("\n".join(json.dumps({"text": text}) for text in texts))
    predict("new.jsonl", "--keep", "text", "-o", "out.xlsx")
    table = next(read_tables(Path("out.xlsx"), Request(text_columns=("id",))))
    assert [row["text"] for _, row in table.rows] == texts

    write_csv("long.csv", [{"text": "Fine"}, {"text": "x" * 50_000}])
    assert seqcnn_command("predict", model, "long.csv", "--keep-all", "-o", "long.xlsx") == 1
    assert '"text" of row 3 is longer than' in capsys.readouterr().err
    assert not Path("long.xlsx").exists()


@pytest.mark.parametrize("output", ["d/jan.csv", "link.csv", "hard.csv", "m/words.json"])
@pytest.mark.parametrize("command", [["predict", "m", "d"], ["similar", "m", "d", "Fine"]])
def test_no_input_is_overwritten_under_any_name(model, capsys, command, output):
    shutil.copytree(model, "m")
    Path("d").mkdir()
    write_csv("d/jan.csv", reviews(3))
    Path("link.csv").symlink_to("d/jan.csv")
    Path("hard.csv").hardlink_to("d/jan.csv")
    before = contents(".")
    assert seqcnn_command(*command, "-o", output) == 1
    assert seqcnn_command("export", "m", "-o", "m/network.safetensors") == 1
    assert capsys.readouterr().err.count("would overwrite the input") == 2
    assert contents(".") == before


def test_an_output_keeps_its_mode(predict):
    write_csv("new.csv", reviews(3))
    Path("out.csv").touch(0o600)
    predict("new.csv", "-o", "out.csv")
    assert Path("out.csv").stat().st_mode & 0o777 == 0o600
    assert len(Path("out.csv").read_text().splitlines()) == 4


def test_a_command_that_is_told_to_end_leaves_nothing_behind(model, here):
    write_csv("new.csv", reviews(300) * 200)
    process = start(here, "seqcnn", "predict", model, "new.csv", "-o", "out.xlsx")
    eventually(lambda: list(here.glob(".partial-*/*")) or process.poll(), pause=0.01)
    process.terminate()
    assert "Traceback" not in process.communicate(timeout=60)[0]
    assert process.returncode == 128 + signal.SIGTERM
    assert [path.name for path in here.iterdir()] == ["new.csv"]


def test_standard_input_and_several_labels(predict, trained_multilabel, monkeypatch):
    text = b"Superb and moving. An eerie, surreal end.\nThe film.\n"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(text)))
    found = predict("-", "--lines", model=trained_multilabel / "output/classifier")
    assert [(row["id"], row["labels"]) for row in found] == [("1", "good;odd"), ("2", "")]


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("Review\nFine\n", [], 'no column "text" (it has: Review)'),
        ('text,id\nFine,1\n"Open,2\n', [], "line 3"),
        ("text\nFine\n", ["--keep", "stars"], "Correct --keep"),
        ("text\nFine\n", ["--output", "new.csv"], "would overwrite the input"),
        ("text\nFine\n", ["--output", "out.doc"], "no known extension"),
    ],
)
def test_bad_input_gets_one_line_and_spoils_nothing(model, capsys, content, arguments, message):
    before = {"new.csv": content, "out.csv": "earlier results"}
    for name, text in before.items():
        Path(name).write_text(text)
    capsys.readouterr()
    assert seqcnn_command("predict", model, "new.csv", "--output", "out.csv", *arguments) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert {path.name: path.read_text() for path in Path().iterdir()} == before


@pytest.mark.parametrize("block_rows", [7, 1000])
def test_similar_lists_the_nearest_documents(model, classifier, capsys, monkeypatch, block_rows):
    monkeypatch.setattr(records, "_BLOCK_ROWS", block_rows)
    rows = reviews(42, 5)
    write_csv("old.csv", [{"id": "blank", "text": "<br>", "label": ""}, *rows])
    queries = [rows[30]["text"], "A boring and clumsy film."]
    assert seqcnn_command("similar", model, "old.csv", *queries, "--top", 3) == 0
    found = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    likeness = classifier.embed(queries) @ classifier.embed([row["text"] for row in rows]).T
    nearest = (-likeness).argsort(1)[:, :3]
    assert [(row["query"], row["rank"]) for row in found] == [(q, r) for q in "12" for r in "123"]
    assert [(row["id"], row["text"]) for row in found] == [
        (rows[n]["id"], rows[n]["text"]) for n in nearest.ravel()
    ]
    assert (found[0]["id"], float(found[0]["similarity"])) == ("0030", pytest.approx(1, abs=1e-5))
    assert rows[nearest[1, 0]]["label"] == "bad"
    assert seqcnn_command("similar", model, "old.csv", "Fine", " ") == 1
    assert "Text 2 has no words" in capsys.readouterr().err
