"""A task of Label Studio's JSON export, whose annotations have to become one answer."""

from collections import Counter
from typing import Any

from seqcnn.pipeline.corpus.readers.columns import dig
from seqcnn.pipeline.corpus.readers.table import Row, as_text

ANNOTATIONS = "annotations"


def is_task(row: Row) -> bool:
    return isinstance(dig(row, ["data"]), dict) and isinstance(dig(row, [ANNOTATIONS]), list)


def settled(task: Row) -> Row:
    """It keeps only the annotation that counts, which gains each control's answer under its name.

    That is the ground truth, or else the answer that most gave, or else the latest. A skipped
    one never counts.
    """
    if not is_task(task):
        return task
    key = next(key for key in task if key.strip().casefold() == ANNOTATIONS)
    given = [own for own in task[key] if isinstance(own, dict) and not dig(own, ["was_cancelled"])]
    answers = [(answers_of(own), own) for own in reversed(given)]
    votes = Counter(repr(answer) for answer, _ in answers)
    answers.sort(key=lambda own: (not dig(own[1], ["ground_truth"]), -votes[repr(own[0])]))
    return task | {key: [answer | own for answer, own in answers[:1]]}


def answers_of(annotation: Any) -> dict[str, list[str]]:
    """Of the controls that classify. A taxonomy's answer is a path."""
    answers, results = {}, dig(annotation, ["result"])
    for result in results if isinstance(results, list) else []:
        for kind in ("choices", "taxonomy", "rating"):
            if (value := dig(result, ["value", kind])) is not None:
                items = value if isinstance(value, list) else [value]
                names = (as_text(item).replace("\n\n", " > ") for item in items)
                answers[as_text(dig(result, ["from_name"])) or kind] = sorted(names)
    return dict(sorted(answers.items()))
