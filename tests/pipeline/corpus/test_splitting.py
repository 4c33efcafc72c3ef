import random
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from corpora import reviews, write_csv
from workspaces import run_stages, write_params

from seqcnn import InputError

pytestmark = pytest.mark.usefixtures("here")


def split(*assignments, **files):
    """Each split's rows, as {id: label}."""
    for key, rows in files.items():
        write_csv(f"{key}.csv", rows)
    write_params(*(f"corpus.files.{key}={key}.csv" for key in files), *assignments)
    run_stages(last="split")
    tables = {
        name: pq.read_table(f"data/labels/{name}.parquet") for name in ("train", "dev", "test")
    }
    return {name: {r["id"]: r["labels"][0] for r in t.to_pylist()} for name, t in tables.items()}


def texts(part):
    return pq.read_table(f"data/texts/{part}.parquet")["text"].to_pylist()


def test_a_file_sorted_by_label_is_split_by_class_and_rare_classes_stay_in_train():
    rows = reviews(403)
    for row, label in zip(
        rows, ["big"] * 350 + ["small"] * 50 + ["two", "two", "one"], strict=True
    ):
        row["label"] = label
    splits = split(train=rows)
    assert sorted(key for found in splits.values() for key in found) == [row["id"] for row in rows]
    assert Counter(splits["test"].values()) == pytest.approx({"big": 70, "small": 10}, rel=0.1)
    assert Counter(splits["dev"].values()) == pytest.approx({"big": 56, "small": 8}, rel=0.15)
    assert set(splits["train"].values()) == {"big", "small", "two", "one"}
    assert texts("test") == [row["text"] for row in rows if row["id"] in splits["test"]]


@pytest.mark.parametrize("seed", range(3))
def test_copies_and_groups_stay_on_one_side(seed):
    rng = random.Random(seed)
    rows = [row | {"film": rng.choice(["", rng.randrange(60)])} for row in reviews(300, seed)]
    copies = [
        row | {"id": f"copy{row['id']}", "text": row["text"].upper(), "film": ""}
        for row in rows[:99]
    ]
    splits = split("corpus.group_column=film", train=rows + copies)
    side = {key: name for name, found in splits.items() for key in found}
    assert all(side[row["id"]] == side[f"copy{row['id']}"] for row in rows[:99])
    films = {(row["film"], side[row["id"]]) for row in rows if row["film"] != ""}
    assert len(films) == len(dict(films))
    assert min(map(len, splits.values())) > 40


def test_test_texts_leave_the_unlabelled_pool_and_overlap_is_reported():
    train, test, pool = reviews(60), reviews(20, 1), reviews(5, 2)
    split(train=train, test=test + train[:3], unlabeled=pool + test[:2])
    assert texts("unlabeled") == [row["text"] for row in pool]
    assert (
        "Test texts that are in train too, which flatters: 3"
        in Path("data/account.txt").read_text()
    )


def test_overlap_is_noticed_whatever_the_case_spaces_and_tags():
    def retyped(rows):
        return [r | {"text": f"<p>{r['text'].upper().replace(' ', '  ')}</p>"} for r in rows]

    train, dev, test, pool = reviews(60), reviews(20, 1), reviews(20, 2), reviews(5, 3)
    found = split(
        train=train,
        dev=dev + retyped(test[:2] + train[:3]),
        test=test + retyped(train[:4]),
        unlabeled=pool + retyped(dev[:6]),
    )
    assert (texts("dev"), texts("unlabeled")) == tuple([r["text"] for r in x] for x in (dev, pool))
    assert "in train too, which flatters: 4" in Path("data/account.txt").read_text()
    assert len(found["train"]) == 60


def test_with_one_file_as_dev_and_test_dev_comes_from_train():
    test = [row | {"id": f"t{row['id']}"} for row in reviews(20, 1)]
    found = split(train=reviews(60), dev=test, test=test)
    assert found["dev"]
    assert not found["dev"].keys() & found["test"].keys()
    assert "dev file that test has too, left out: 20" in Path("data/account.txt").read_text()


def test_several_files_join_and_share_their_spelling_of_labels():
    upper = [
        row | {"label": row["label"].upper() + " ", "id": f"x{row['id']}"} for row in reviews(20, 1)
    ]
    splits = split(train=reviews(80), train_2=upper, dev=reviews(9, 2), test=upper)
    assert [len(found) for found in splits.values()] == [100, 9, 20]
    assert {label for found in splits.values() for label in found.values()} == {
        "good",
        "bad",
        "odd",
    }


def test_a_corrected_label_moves_no_text_of_a_large_corpus():
    rows = reviews(9000)
    before = split(train=rows)
    for row in rows[:5]:
        row["label"] = "odd" if row["label"] != "odd" else "bad"
    assert split(train=rows)["test"].keys() == before["test"].keys()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"train": [row | {"label": "x"} for row in reviews(30)]}, "only one class"),
        (
            {"train": reviews(30), "test": [row | {"label": "1"} for row in reviews(9)]},
            r"corpus\.labels",
        ),
        ({"train": [{"text": "a", "label": "x"}, {"text": "b", "label": "y"}]}, "too few"),
        ({"train": reviews(90, multilabel=True)}, r"corpus\.label_separator"),
    ],
)
def test_what_cannot_be_learnt_is_refused_and_leaves_nothing(files, message):
    with pytest.raises(InputError, match=message):
        split(**files)
    left = {path.name for path in Path("data").iterdir()}
    assert left == {".scratch", "candidates", "fingerprints", "ingested"}
    assert not any(Path("data/.scratch").iterdir())
