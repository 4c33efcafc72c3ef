"""Small made-up corpora."""

import csv
import random
from pathlib import Path

import numpy as np

from seqcnn.model.compute.arrays import offsets_of
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Examples
from seqcnn.model.text.documents import Documents

CUES = {
    "good": ["superb", "moving", "delightful", "gripping"],
    "bad": ["dreadful", "boring", "clumsy", "tedious"],
    "odd": ["surreal", "baffling", "eerie", "dreamlike"],
}
ONE_OF_TWO = Task(["a", "b"], multilabel=False)
FILLER = (
    "the a film plot actor scene was is and of in it story music end camera script town".split()
)


def sentence(rng, *cues):
    words = [*rng.choices(FILLER, k=rng.randint(2, 8)), *cues]
    rng.shuffle(words)
    return " ".join(words).capitalize() + "."


def reviews(count, seed=0, multilabel=False):
    """Rows in which one sentence gives each label away."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        labels = rng.sample(sorted(CUES), rng.randint(0, 2) if multilabel else 1)
        sentences = [sentence(rng) for _ in range(rng.randint(1, 4))]
        sentences += [sentence(rng, *rng.sample(CUES[label], 2)) for label in labels]
        rng.shuffle(sentences)
        rows.append({"id": f"{number:04}", "text": " ".join(sentences), "label": ";".join(labels)})
    return rows


def write_csv(path, rows):
    with Path(path).open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def documents_of(nested):
    sentences = [sentence for document in nested for sentence in document]
    return Documents(
        np.array([word for sentence in sentences for word in sentence], np.int32),
        offsets_of(np.array([len(sentence) for sentence in sentences], int)),
        offsets_of(np.array([len(document) for document in nested], int)),
    )


def examples_of(nested, targets):
    return Examples(documents_of(nested), np.arange(len(nested)), None, targets)


def random_ids(seed, documents=6, words=20):
    """Nested lists of ids, with an empty document and sentences shorter than any filter."""
    rng = random.Random(seed)
    nested = [
        [rng.choices(range(words), k=rng.randint(1, 9)) for _ in range(rng.randint(1, 5))]
        for _ in range(documents - 1)
    ]
    nested.insert(rng.randrange(documents), [])
    return nested


TOPICS = {
    "animal": "dog cat horse sheep tiger rabbit mouse goat lion wolf deer zebra otter camel monkey",
    "food": "bread soup ham pizza rice pasta salad cake burger noodles steak pie curry stew jam",
    "vehicle": "car bus ship truck tram van taxi bicycle tractor jeep moped lorry sedan bike cab",
}


def topical(count, nouns, seed=0):
    """Rows about this slice of each topic's nouns. Only an encoder knows those of another."""
    rng, rows = random.Random(seed), []
    for number in range(count):
        label = sorted(TOPICS)[number % 3]
        text = f"{sentence(rng)} I saw the {rng.choice(TOPICS[label].split()[nouns])}."
        rows.append({"id": f"{seed}-{number}", "text": text, "label": label})
    return rows
