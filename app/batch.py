"""`seqcnn predict`: one row out for each row in."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa

from seqcnn import load
from seqcnn.model.classifier import Classifier
from seqcnn.sources import Source


def predict_blocks(model: Path, blocks: Iterator[Source]) -> Iterator[pa.Table]:
    classifier = load(model)
    for block in blocks:
        result = predictions_table(classifier, block.texts).add_column(0, "id", _strings(block.ids))
        for name, cells in block.kept.items():
            name = f"input_{name}" if name in result.column_names else name
            result = result.append_column(name, _strings(cells))
        yield result


def predictions_table(classifier: Classifier, texts: list[str]) -> pa.Table:
    predictions, empty = classifier.classify(texts)
    names = classifier.name(predictions.given)
    if classifier.multilabel:
        labels = {"labels": pa.array(names, pa.list_(pa.string()))}
    else:
        labels = {"label": pa.array(names, pa.string())}
    by_class = zip(classifier.classes, predictions.probabilities.T, strict=True)
    return pa.table(
        labels
        | {"confidence": predictions.confidence, "empty": empty}
        | {f"p_{name}": values for name, values in by_class}
    )


def _strings(cells: list[str]) -> pa.Array:
    return pa.array(cells, pa.string())
