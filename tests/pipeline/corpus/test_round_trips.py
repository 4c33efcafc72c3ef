"""A random table gives the same documents and labels in each layout, however that is saved."""

import csv
import json
import random

import pyarrow as pa
import pytest
from saved_files import (
    delimited,
    label_studio_task,
    objects,
    parquet,
    save,
    understand,
    with_class_names,
    workbook,
)

pytestmark = pytest.mark.usefixtures("here")
CLASSES = ["billing", "niño", "very good"]
WORDS = "el niño pidió más también señor qué día".split()
MARKS = [",", ";", "|", '"', "'", "\n", "*", "\\", ", ", '" ', "#"]


def random_table(rng, several):
    def text(number):
        pieces = rng.choices(WORDS * 2 + MARKS, k=rng.randint(1, 12))
        start = f"Año {number} del señor " if number else 'Y el "año" '
        return start + " ".join(pieces) + rng.choice(WORDS)

    lists = [[name] for name in CLASSES] * 3 + [CLASSES[:2], CLASSES[1:]] * several
    return [(text(n), own) for n, own in enumerate(rng.sample(lists, len(lists)))]


class Writer:
    """It saves with one random choice of letter case, separator, line ends and encoding."""

    def __init__(self, rng):
        self.rng, self.case = rng, rng.choice([str.lower, str.upper, str.title])
        self.end = rng.choice(["\n", "\r\n", "\r"])

    def encoded(self, text):
        return text.encode(self.rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))

    def csv(self, rows, header=("text", "label"), **dialect):
        quoting = self.rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        dialect = {"delimiter": self.rng.choice(",;\t|"), "quoting": quoting} | dialect
        rows = [list(map(self.case, header)), *rows] if header else rows
        lines = (delimited([row], None, **dialect).removesuffix("\r\n") for row in rows)
        return self.encoded("".join(line + self.end for line in lines))

    def json(self, values):
        values = self.recased(list(values))
        if self.rng.random() < 0.5:
            text = json.dumps(values, indent=1, ensure_ascii=False).replace("\n", self.end)
        else:
            text = self.end.join(json.dumps(own, ensure_ascii=False) for own in values)
        return self.encoded(text)

    def recased(self, value):
        if isinstance(value, dict):
            keys = (key if key in CLASSES else self.case(key) for key in value)
            return dict(zip(keys, map(self.recased, value.values()), strict=True))
        return list(map(self.recased, value)) if isinstance(value, list) else value


def cells(rows, write):
    return [(text, write(own)) for text, own in rows]


def scores(names):
    return {name: float(name in names) for name in CLASSES}


def partitioned(rows, writer):
    for label in CLASSES:
        own = [(number, text) for number, (text, [name]) in enumerate(rows) if name == label]
        folder = f"corpus/{writer.case('label')}={label.replace(' ', '%20')}"
        save(writer.csv(own, ["id", "text"]), f"{folder}/part-0.csv")


def divided(rows, writer):
    for number, (text, [label]) in enumerate(rows):
        for split in ("train", "test"):
            save(text.encode("utf-16"), f"corpus/{writer.case(split)}/{label}/{number}.txt")


def numbered(rows, _):
    texts, labels = zip(*cells(rows, lambda own: CLASSES.index(*own)), strict=True)
    return parquet(with_class_names(pa.table({"text": texts, "label": labels}), CLASSES))


ONE_LABEL = {
    "no header": lambda rows, w: w.csv([(*own, text) for text, own in rows], None),
    "no header, xlsx": lambda rows, _: workbook(data=cells(rows, "".join)),
    "single quotes": lambda rows, w: w.csv(cells(rows, "".join), quotechar="'"),
    "backslashes": lambda rows, w: w.csv(
        cells(rows, "".join),
        doublequote=False,
        escapechar="\\",
        quoting=csv.QUOTE_ALL,
    ),
    "pandas' index": lambda rows, w: w.csv(
        [(n, text, *own) for n, (text, own) in enumerate(rows)], ["", "text", "label"]
    ),
    "partitions": partitioned,
    "divided folder": divided,
    "class names": numbered,
    "prodigy": lambda rows, w: w.json(
        {"text": text, "label": own, "answer": w.case(answer), "_task_hash": 1}
        for text, [name] in rows
        for own, answer in [(name, "accept"), (CLASSES[0], "reject")]
    ),
}
SEVERAL_LABELS = {
    "lists": lambda rows, w: w.json(objects(rows)),
    "printed lists": lambda rows, w: w.csv(cells(rows, repr)),
    "bare lists": lambda rows, w: w.csv(cells(rows, lambda own: f"[{', '.join(own)}]")),
    "doccano": lambda rows, w: w.csv(cells(rows, "#".join)),
    "choices": lambda rows, w: w.csv(cells(rows, lambda own: json.dumps({"choices": own}))),
    "flags": lambda rows, w: w.csv(
        [(w.case("text"), *CLASSES), *((t, *scores(own).values()) for t, own in rows)], None
    ),
    "spacy": lambda rows, w: w.json({"text": t, "cats": scores(own)} for t, own in rows),
    "label studio": lambda rows, w: w.json(label_studio_task(*row) for row in rows),
    "nested": lambda rows, w: w.json({"a": {"body": t}, "b": {"tags": own}} for t, own in rows),
}


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("layout", ONE_LABEL | SEVERAL_LABELS)
def test_a_random_table_comes_back_from_each_layout(layout, seed):
    rng = random.Random(f"{layout} {seed}")
    rows = random_table(rng, layout in SEVERAL_LABELS)
    found = understand((ONE_LABEL | SEVERAL_LABELS)[layout](rows, Writer(rng)))
    assert sorted(found.rows) == sorted(cells(rows, "+".join))
