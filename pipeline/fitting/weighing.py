"""All of a classifier's blends, and when its costly parts are asked."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from seqcnn.model.blend import CHEAP, WHOLE, Blend
from seqcnn.model.cascade import blended
from seqcnn.model.compute.arrays import Flags, Floats, Integers
from seqcnn.model.log import log
from seqcnn.model.part import Part
from seqcnn.model.task import Task, error_of, tally
from seqcnn.model.text.batch import Examples
from seqcnn.pipeline.encoders.budget import affordable
from seqcnn.pipeline.fitting.blending import fit_blend

type Trial = tuple[Mapping[str, Part], Examples]
"""Parts, and documents that they have not seen."""

_REDUNDANCY = 1 / 3
"""The share of their weight that the cheap parts usually keep beside an encoder."""
_LEAST_GAIN = 0.01
"""The share of the held-out loss that the costly parts must save."""
_MOST_REGRET, _LEAST_CERTAINTY = 0.002, 0.9
"""Not asking may cost so many expected errors a document, and never happens below this."""


class Weighed(NamedTuple):
    blends: dict[str, Blend]
    logits: Floats
    """[held-out documents, classes], of the whole."""
    targets: Flags


@dataclass(frozen=True)
class Weigher:
    task: Task
    prior: Floats
    operations: float
    """That the costly parts may spend. The most doubtful documents get them."""

    def __call__(self, trials: Sequence[Trial], usual: Mapping[str, float]) -> Weighed:
        """Blends the parts that have a `usual` weight. Costly ones that earn none are left out."""
        task, targets = self.task, np.concatenate([held.targets > 0.5 for _, held in trials])
        costs = {
            name: np.concatenate([parts[name].operations(held) for parts, held in trials])
            for name in usual
        }
        cheap = {name: weight for name, weight in usual.items() if not costs[name].any()}
        everything = np.arange(len(targets))
        scores = {name: _score(name, trials, everything) for name in cheap}
        blends = self._fit(cheap, scores, targets, everything)

        if len(cheap) < len(usual):
            first = blends[WHOLE].logits(scores)
            certainty = task.certainty(first)
            order = np.argsort(certainty, kind="stable")
            asked = affordable(sum(costs.values(), np.zeros(1)), self.operations, order)
            scores |= {name: _score(name, trials, asked) for name in usual if name not in cheap}
            lowered = {name: _REDUNDANCY * own for name, own in blends[WHOLE].weights.items()}
            with_costly = self._fit({**usual, **lowered}, scores, targets, asked, lowered)
            second, wanted = with_costly[WHOLE].logits(scores)[asked], targets[asked]
            without = fit_blend(_only(scores, asked), cheap, wanted, self.prior, task)
            loss = task.losses(without.logits(scores)[asked], wanted).sum()
            if task.losses(second, wanted).sum() < (1 - _LEAST_GAIN) * loss:
                enough = self._enough(certainty[order], first[asked], second)
                own = {CHEAP: replace(blends[WHOLE], enough=enough), WHOLE: with_costly[WHOLE]}
                blends = with_costly | blends | own
                log.info(f"The encoders are asked about {np.mean(certainty <= enough):.0%} of dev")
            else:
                log.info("The encoders add nothing on dev, so they are left out")

        logits, errors = blended(task, blends, scores), []
        for name, blend in blends.items():
            if not np.isnan(logits[name]).any():
                predicted = blend.predict(task, logits[name]).predicted
                errors.append(f"{name.replace('_', ' ')} {error_of(tally(predicted, targets)):.2%}")
        log.info(f"Error on dev: {', '.join(errors)}")
        return Weighed(blends, logits[WHOLE], targets)

    def _fit(
        self,
        usual: Mapping[str, float],
        scores: Mapping[str, Floats],
        targets: Flags,
        on: Integers,
        weighed: Collection[str] = (),
    ) -> dict[str, Blend]:
        """The blend of the whole, and of each part alone."""
        groups = {WHOLE: usual} | {name: {name: weight} for name, weight in usual.items()}
        return {
            name: fit_blend(_only(scores, on), weights, targets[on], self.prior, self.task, weighed)
            for name, weights in groups.items()
        }

    def _enough(self, certainty: Floats, first: Floats, second: Floats) -> float:
        """`certainty` rises. The logits, without and with the costly parts, are for its start.

        What an answer loses by not asking is judged by the second probabilities. That is far
        steadier than counting the few labels on which the two differ.
        """
        task = self.task
        changes = task.decide(second).astype(int) - task.decide(first)
        regrets = ((task.probabilities(second) - 0.5) * changes).sum(1)
        from_here_on = np.r_[regrets[::-1].cumsum()[::-1], 0] + 0.5  # One may have been missed.
        needed = np.count_nonzero(from_here_on > _MOST_REGRET * len(certainty))
        bounds = np.r_[0, (certainty[:-1] + certainty[1:]) / 2, 1, 1]
        most = bounds[len(first)]
        # Among copies of one certainty, some may not have been asked.
        most = np.nextafter(most, 0) if most in certainty[len(first) :] else most
        return float(min(max(bounds[needed], _LEAST_CERTAINTY), most))


def _score(name: str, trials: Sequence[Trial], rows: Integers) -> Floats:
    """[held-out documents, classes], which is NaN but for `rows`."""
    scores, first = [], 0
    for parts, held in trials:
        scores.append(own := np.full(held.targets.shape, np.nan, np.float32))
        if (chosen := np.isin(first + np.arange(len(held)), rows)).any():
            own[chosen] = parts[name].score(held.only(chosen))
        first += len(held)
    return np.concatenate(scores)


def _only(scores: Mapping[str, Floats], rows: Integers) -> dict[str, Floats]:
    return {name: own[rows] for name, own in scores.items()}
