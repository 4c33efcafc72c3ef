"""Labels as tools write them, and what only the whole column can settle."""

import json
import random
from pathlib import Path

import polars as pl
import pytest
import spacy
from saved_files import delimited, json_lines, label_studio_task, objects, save, understand
from spacy.tokens import DocBin
from workspaces import run_stages, write_params

from seqcnn import InputError
from seqcnn.pipeline.workspace.paths import Paths

pytestmark = pytest.mark.usefixtures("here")


def labels_of(cells, write=delimited, **settings):
    content = write([(f"The text of row {n}", cell) for n, cell in enumerate(cells)])
    return [label for _, label in understand(content, **settings).rows]


def as_json(rows):
    return json_lines(objects(rows))


def test_a_whole_number_is_one_class_however_pandas_wrote_it():
    cells = ["0", "0.0", "0.0", "1", "1.0", "01", "1.10", "1.1"]
    found = understand(delimited(enumerate(cells)))
    assert [label for _, label in found.rows] == "0 0 0 1 1 01 1.10 1.1".split()
    assert 'the label "0.0" counts as "0"' in found.said


@pytest.mark.parametrize(
    ("both", "first", "second", "expected"),
    [
        ("[1, 2]", "[1]", "[2]", "1+2 1 2"),
        ("[1 2]", "[1]", "[2]", "1+2 1 2"),
        ("[a, b]", "[a]", "[b]", "a+b a b"),
        ("{a,b}", "{a}", "{b}", "a+b a b"),
        ("['a' 'b']", "['a']", "['b']", "a+b a b"),
        ("('a', 'b')", "('a',)", "{'b'}", "a+b a b"),
        (r'["\u00e9", "b"]', '["é"]', '["b"]', "b+é é b"),
        ("a#b", "a", "b", "a+b a b"),
        ('{"choices": ["a", "b"]}', "a", "b", "a+b a b"),
        ("{'a': 1.0, 'b': 0.9}", '{"a": true, "b": false}', "{'a': 0, 'b': 1}", "a+b a b"),
        ("[1, 1, 0]", "[1, 0, 0]", "[0, 0, 1]", "0+1 0 2"),
        ("[1. 1.]", "[1. 0.]", "[0. 1.]", "0+1 0 1"),
        ("[0, 1]", "[0]", "[1]", "0+1 0 1"),
        ("C#", "C", "F#", "C# C F#"),
        ("[BUG]", "(1)", "(0, 10]", "[BUG] (1) (0, 10]"),
    ],
)
def test_a_list_in_a_cell_gives_several_labels(both, first, second, expected):
    assert " ".join(labels_of([both, first, second])) == expected


@pytest.mark.parametrize(("cell", "mark"), [("a#b", "#"), ("[a, b]", ",")])
def test_a_list_with_no_quotes_names_its_setting(cell, mark):
    cells = [
        cell,
        cell.replace("#b", "").replace(", b", ""),
        cell.replace("a#", "").replace("a, ", ""),
    ]
    with pytest.raises(InputError, match=rf'label_separator in params\.yaml to "{mark}"'):
        labels_of(cells, label_separator=None)


def test_multi_hot_lists_are_named_by_position_and_must_keep_their_length(monkeypatch):
    cells = [[1, 0, 0], [0, 1, 1], [0, 0, 0]]
    assert labels_of(cells, as_json, labels={0: "a", 1: "b", 2: "c"}) == ["a", "b+c", ""]
    monkeypatch.setattr("seqcnn.pipeline.corpus.records._BLOCK_ROWS", 3)
    with pytest.raises(InputError, match=r"line 4, has the label .* each of 3 classes"):
        labels_of([*cells, [1, 0]], as_json)


@pytest.mark.parametrize(("yes", "no"), [("1", "0"), ("TRUE", "FALSE"), ("x", ""), ("1.0", "0.0")])
def test_a_column_for_each_label(yes, no):
    flags = [(yes, no), (no, yes), (yes, yes), (no, no)] * 2
    rows = [(f"The text of row {n}", *own) for n, own in enumerate(flags)]
    content = delimited(rows, ["text", "spam", "urgent"])
    for found in (understand(content), understand(content, label_column=["spam", "urgent"])):
        assert [label for _, label in found.rows] == ["spam", "urgent", "spam+urgent", ""] * 2
    with pytest.raises(InputError, match='line 10, has the label "2" under "urgent"'):
        understand(content + "More,0,2\r\n", label_column=["spam", "urgent"])


@pytest.mark.parametrize("cell", [{"id": 7, "name": "a"}, [[0, 2, "ORG"]]])
def test_what_is_no_class_is_refused_with_its_row(cell):
    with pytest.raises(InputError, match=r"line 2, has the label .*dotted path"):
        labels_of(["a", cell], as_json)


def test_spacy_s_cats_as_json_and_in_its_own_file():
    cats = [{"billing": 1.0, "refund": 0.0}, {"billing": 0.0, "refund": 1.0}, {}]
    rows = [{"text": f"Ticket {n}", "cats": own} for n, own in enumerate(cats)]
    documents = list(spacy.blank("xx").pipe(row["text"] for row in rows))
    for document, own in zip(documents, cats, strict=True):
        document.cats = own
    stored = DocBin(docs=documents).to_bytes()
    for found in (understand(json_lines(rows)), understand(stored, "train.spacy")):
        assert found.rows == [("Ticket 0", "billing"), ("Ticket 1", "refund")]
        assert (found.unlabeled, found.multilabel) == (["Ticket 2"], False)


def test_one_score_makes_a_class_and_its_opposite():
    assert labels_of([{"toxic": 1}, {"toxic": 0}], as_json) == ["toxic", "not toxic"]


def test_of_probabilities_the_highest_is_the_class():
    cells = [{"a": 0.4, "b": 0.3, "c": 0.3}, [{"label": "b", "score": 0.8}]]
    assert labels_of(cells, as_json) == ["a", "b"]


def test_prodigy_s_rejected_and_ignored_rows_never_teach_their_label():
    def export(*rows):
        return json_lines({"text": t, "label": own, "answer": answer} for t, own, answer in rows)

    rows = [("One", "spam", "accept"), ("Two", "spam", "reject"), ("Three", "spam", "ignore")]
    alone = understand(export(*rows))
    assert (alone.rows, alone.unlabeled) == ([("One", "spam"), ("Two", "not spam")], ["Three"])
    several = understand(export(*rows, ("Four", "ham", "accept")))
    assert several.rows == [("One", "spam"), ("Four", "ham")]
    assert "Rows of train with a rejected label, which serve as unlabelled text: 1" in several.said
    assert len(understand(export(*rows, ("Four", "ham", "Yes, I do"))).rows) == 4


def test_prodigy_s_choices_get_their_options_names():
    options = [{"id": 0, "text": "ham"}, {"id": 1, "text": "spam"}]
    given = [([0], "accept"), ([1], "accept"), ([1], "reject")]
    found = understand(
        json_lines(
            {"text": f"Mail {n}", "options": options, "accept": own, "answer": answer}
            for n, (own, answer) in enumerate(given)
        )
    )
    assert found.rows == [("Mail 0", "ham"), ("Mail 1", "spam")]
    assert (found.corpus.label_column, found.corpus.answer_column) == ("accept", "answer")


def test_doccano_s_empty_lists_are_unlabelled_unless_the_user_says_otherwise():
    rows = [("One", ["a"]), ("Two", ["b"]), ("Three", [])]
    found = understand(as_json(rows))
    assert (found.unlabeled, found.multilabel) == (["Three"], False)
    assert "set corpus.empty_label to none" in found.said
    assert understand(as_json(rows), empty_label="none").multilabel
    several = as_json([*rows, ("Four", ["a", "b"])])
    assert ("Three", "") in understand(several).rows
    assert understand(several, empty_label="unlabeled").unlabeled == ["Three"]


def test_doccano_s_csv_has_its_separator_even_if_no_label_stands_alone():
    rows = [(1, "One", "a#b", ""), (2, "Two", "c#d", "")]
    found = understand(delimited(rows, ["id", "text", "label", "Comments"]))
    assert found.rows == [("One", "a+b"), ("Two", "c+d")]


def test_label_studio_s_task_counts_by_one_annotation():
    tasks = [
        label_studio_task("Plain", ["a"]),
        label_studio_task("Outvoted", ["b"], ["b"], ["a"]),
        label_studio_task("Corrected", ["b"], ["a"]),
        label_studio_task("Truth", (["b"], {"ground_truth": True}), ["a"], ["a"]),
        label_studio_task("Skipped", (["a"], {"was_cancelled": True})),
        label_studio_task("Waiting"),
    ]
    for settings in ({}, {"label_column": "annotations.0.result.0.value.choices"}):
        found = understand(json.dumps(tasks), **settings)
        assert [label for _, label in found.rows] == ["a", "b", "a", "b"]
        assert found.unlabeled == ["Skipped", "Waiting"]
    corpus = understand(json.dumps(tasks)).corpus
    assert (corpus.text_column, corpus.label_column) == ("data.text", "annotations.topic")


def test_label_studio_s_csv_has_columns_of_its_own_that_are_no_labels():
    rows = [(n, 1, "ab"[n % 2], n, 2.5, f"The text of row {n}") for n in range(9)]
    header = "annotation_id annotator mood id lead_time said".split()
    assert understand(delimited(rows, header)).corpus.label_column == "mood"


def test_rows_with_one_text_are_said_aloud_and_merged_on_request():
    content = delimited([("One", "a"), ("Two", "b"), ("one", "b"), ("Two", "b")])
    assert "set corpus.merge_rows to true" in understand(content).said
    assert understand(content, merge_rows=True).rows == [("One", "a+b"), ("Two", "b")]


def test_many_small_classes_are_no_id_column(monkeypatch):
    monkeypatch.setattr("seqcnn.pipeline.corpus.records._BLOCK_CHARACTERS", 2000)
    cells = random.Random(0).sample([f"c{n}" for n in range(1000)] * 3, 3000)
    assert labels_of(cells) == cells


def test_amounts_are_pointed_out():
    content = delimited((f"Text {n}", n % 30 / 10) for n in range(90))
    assert "If they are amounts, give ranges in corpus.labels" in understand(content).said


def test_train_s_rows_with_no_label_serve_as_unlabelled_text():
    rows = [(f"Text {n}", ["a", "b", ""][n % 3]) for n in range(60)]
    save(delimited(rows), "train.csv")
    save("text\nFrom the pool\nText 0\n", "pool.csv")
    write_params("corpus.files.unlabeled=pool.csv")
    run_stages(last="split")
    paths = Paths()
    texts = {part: pl.read_parquet(paths.texts_of(part))["text"] for part in ("train", "unlabeled")}
    assert texts["unlabeled"].to_list() == [text for text, own in rows if not own] + [
        "From the pool"
    ]
    for row, [label] in pl.read_parquet(paths.labels_of("train"))["row", "labels"].rows():
        assert (texts["train"][row], label) in rows
    assert "which serve as unlabelled text: 20" in Path("data/account.txt").read_text()
