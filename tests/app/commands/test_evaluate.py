"""Checking a saved classifier, outside any workspace."""

import json
import shutil
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import pytest
from corpora import reviews, write_csv
from workspaces import FIXTURES, contents, seqcnn_command

import seqcnn
from seqcnn.model.files import read_json
from seqcnn.model.saving import storage
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.workspace.paths import Paths

pytestmark = pytest.mark.usefixtures("here")


@pytest.fixture
def printed(capsys):
    def output(*arguments, fails=False):
        capsys.readouterr()
        assert seqcnn_command(*arguments) == fails
        return capsys.readouterr()[fails]

    return output


@pytest.fixture
def evaluate(printed, model):
    def result(*arguments, model=model):
        assert printed("evaluate", model, *arguments)
        return json.loads(printed("evaluate", model, *arguments, "--json"))

    return result


@pytest.mark.parametrize("workspace", ["trained", "trained_multilabel"])
def test_on_the_test_rows_it_gives_the_workspace_s_metrics(evaluate, workspace, request):
    paths, several = Paths(request.getfixturevalue(workspace)), workspace != "trained"
    tested = set(read_labels(paths, "test")["id"])
    write_csv("test.csv", [row for row in reviews(500, 0, several) if row["id"] in tested])
    found = evaluate("test.csv", model=shutil.copytree(paths.classifier, "moved"))
    metrics = read_json(paths.metrics)
    assert {key: found[key] for key in metrics["test"]} == pytest.approx(metrics["test"])
    assert found["routing"] == metrics["routing"] | {"target": 0.95}
    assert not found["drift"]["found"]


def test_scores_by_class_by_file_and_by_month(evaluate, printed, model):
    rows = [
        row | {"sent": f"{1 + n % 20}/0{3 + n // 30}/2024"} for n, row in enumerate(reviews(60, 2))
    ]
    for row in rows[30:45]:
        row["label"] = "unheard of"
    rows[0]["label"], rows[1]["label"] = "", rows[1]["label"].upper()
    write_csv("march.csv", rows[:30])
    write_csv("april.csv", rows[30:])
    for by in ("Sent", "month"):
        found = evaluate("march.csv", "april.csv", "--by", by)
        assert found["by"] == {
            "2024-03": found["files"]["march.csv"],
            "2024-04": found["files"]["april.csv"],
        }
    assert [(own["documents"], own["error"]) for own in found["by"].values()] == [
        (29, 0),
        (30, 0.5),
    ]
    assert found["unknown_labels"] == {"unheard of": 15}
    assert sum(own["documents"] for own in found["classes"].values()) == 44
    assert "below its target of 95.0%" in printed("evaluate", model, "april.csv")


def test_labels_are_renamed_as_in_training_and_a_class_s_own_name_stays(evaluate, classifier):
    renames = {"corpus": {"label_column": "stars", "labels": {">3": "good", "*": "odd"}}}
    storage.save(replace(classifier, about={"params": renames}), Path("renaming"))
    rows = reviews(30, 2)
    stars = {"good": "5", "odd": "3", "bad": "bad"}
    write_csv("new.csv", [{"text": row["text"], "stars": stars[row["label"]]} for row in rows])
    assert evaluate("new.csv", model="renaming")["error"] == 0


def test_against_another_classifier_the_fixed_rows_are_listed(evaluate):
    rows = reviews(80, 2)
    other = seqcnn.SequentialCNNClassifier(params={"model.kind": "linear"})
    other.fit([row["text"] for row in rows], [row["label"].replace("odd", "bad") for row in rows])
    other.save("other")
    write_csv("new.csv", new := reviews(60, 3))
    found = evaluate("new.csv", "--against", "other")["against"]
    assert {row["id"] for row in found["fixed"]} >= {
        row["id"] for row in new if row["label"] == "odd"
    }
    assert (found["broken"], found["p"] < 0.01) == ([], True)


def test_with_no_labels_a_new_topic_stands_out(evaluate):
    topic = [f"My parcel number {n} never arrived at our depot" for n in range(30)]
    texts = [row["text"] for row in reviews(100, 2)] + topic + ["Quantum yaks hum", "Zip"]
    write_csv("new.csv", [{"text": text} for text in texts])
    found = evaluate("new.csv")
    assert ("error" in found, found["documents"], found["drift"]["found"]) == (False, 132, True)
    first = found["set_aside"][0]
    assert (first["documents"], "depot" in first["words"]) == (30, True)
    assert set(first["examples"]) <= set(topic)


@pytest.mark.parametrize(
    ("content", "flags", "message"),
    [
        ("text,label\nFine,1\n", [], "None of the labels (1) is one of the classes"),
        ("text,label\n", [], "has no texts"),
        ("text,label\nFine,good\n", ["--by", "shop"], 'no column "shop"'),
        ("text,label\nFine,good\n", ["--by", "month"], "which column of new.csv has the dates"),
        ("text,label,on\nFine,good,1/2/2024\n", ["--by", "on"], "Set --date-order to dmy or mdy"),
        ("text,label\nFine,good\n", ["--label-column", "text"], "cannot be a text_column"),
        ("text,label\nFine,good\n", ["--label-column", "tag"], 'no column "tag"'),
    ],
)
def test_bad_input_gets_its_cause(printed, model, content, flags, message):
    Path("new.csv").write_text(content)
    assert message in printed("evaluate", model, "new.csv", *flags, fails=True)


def test_info_says_what_made_it_and_names_no_folder(printed, model, trained):
    info = json.loads(printed("info", model, "--json"))
    assert info["files"] == {
        "train": {
            "name": "train.csv",
            "sha256": sha256((trained / "train.csv").read_bytes()).hexdigest(),
        }
    }
    assert info["documents"]["train"] + info["documents"]["dev"] == sum(
        info["class_counts"].values()
    )
    assert (info["params"]["glove"]["dim"], info["routing"]["precision"]) == (16, 0.95)
    assert f"Made on {info['date']} by seqcnn {info['version']}" in printed("info", model)
    assert not any(str(trained).encode() in own for own in contents(model).values())


def test_a_classifier_of_format_1_is_scored_and_described(printed, evaluate):
    old = next(FIXTURES.rglob("classifier.json")).parent
    assert "from an earlier release" in printed("info", old)
    classifier = seqcnn.load(old)
    column = classifier.tokenizer.settings.text_columns[0]
    write_csv("new.csv", [{column: "Superb", "label": classifier.classes_[0]}])
    assert evaluate("new.csv", model=old)["routing"]["answered"] == 0
