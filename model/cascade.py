"""Scoring with a classifier's parts, of which the costly ones see only the doubtful documents."""

from collections.abc import Mapping

import numpy as np

from seqcnn.model.blend import CHEAP, WHOLE, Blend
from seqcnn.model.compute.arrays import Flags, Floats
from seqcnn.model.export.graph import Graph
from seqcnn.model.part import Part
from seqcnn.model.task import Task
from seqcnn.model.text.batch import Batch


class Cascade:
    """Whether a document is doubtful depends on its text alone, and never on its batch."""

    def __init__(self, task: Task, parts: Mapping[str, Part], blends: Mapping[str, Blend]) -> None:
        self._task, self._parts, self._blends = task, parts, blends
        self._first = blends.get(CHEAP, blends[WHOLE])
        self.costly = [name for name in blends[WHOLE].weights if name not in self._first.weights]

    def logits(self, batch: Batch, anyway: Flags | bool = False) -> dict[str, Floats]:
        """[documents, classes], from each blend.

        That of a costly part alone is NaN, but for the doubtful documents and those asked `anyway`.
        """
        scores = {name: self._parts[name].score(batch) for name in self._first.weights}
        for name in self.costly:
            first = self._first.logits(scores)
            asked = self._is_doubtful(first) | anyway
            scores[name] = np.full(first.shape, np.nan)
            if asked.any():
                scores[name][asked] = self._parts[name].score(batch.only(asked))
        return blended(self._task, self._blends, scores)

    def deciding_blend(self, logits: Mapping[str, Floats]) -> Blend:
        """For the one document that has these logits."""
        is_doubtful = CHEAP in logits and self._is_doubtful(logits[CHEAP]).item()
        return self._blends[WHOLE] if is_doubtful else self._first

    def export(self, graph: Graph) -> str:
        """Returns the name of the logits. The graph runs every part, and then chooses."""
        scores = {name: self._parts[name].export(graph) for name in self._blends[WHOLE].weights}

        def logits(blend: Blend) -> str:
            terms = (graph("Mul", scores[name], weight) for name, weight in blend.weights.items())
            return graph("Sum", *terms, blend.bias)

        first = logits(self._first)
        if not self.costly:
            return first
        if self._task.multilabel:
            certainty = graph("ReduceMin", graph("Sigmoid", graph("Abs", first)), [1])
        else:
            certainty = graph("ReduceMax", graph("Softmax", first), [1])
        is_sure = graph("Greater", certainty, self._first.enough)
        return graph("Where", is_sure, first, logits(self._blends[WHOLE]))

    def _is_doubtful(self, logits: Floats) -> Flags:
        return self._task.certainty(logits) <= self._first.enough


def blended(
    task: Task, blends: Mapping[str, Blend], scores: Mapping[str, Floats]
) -> dict[str, Floats]:
    """Each blend's logits. Where the cheap parts are sure enough, theirs are the whole's."""
    logits = {name: blend.logits(scores) for name, blend in blends.items()}
    if CHEAP in blends:
        is_sure = task.certainty(logits[CHEAP]) > blends[CHEAP].enough
        logits[WHOLE][is_sure] = logits[CHEAP][is_sure]
    return logits
