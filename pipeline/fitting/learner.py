"""The protocol by which the recipe fits a part."""

from abc import ABC, abstractmethod

from seqcnn.model.part import Part, State
from seqcnn.model.saving.storage import PARTS
from seqcnn.model.text.batch import Examples
from seqcnn.model.training.checkpoints import Checkpoints
from seqcnn.model.training.trainer import Epoch
from seqcnn.pipeline.config.params import Params
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.fitting.validation import Fold, Plan


class Learner(ABC):
    usual_weight = 1.0
    """Of its scores in the blend, which a few dozen held-out documents can move only a little."""
    self_trains = False
    """Whether it learns from the classifier's guesses for unlabelled text."""
    is_teachable = False
    """Whether it does so where the guesses have a teacher's knowledge in them."""
    teaches = False

    def __init__(self, name: str, params: Params, dataset: Dataset, checkpoints: Checkpoints):
        self.name, self.params, self.dataset, self.checkpoints = name, params, dataset, checkpoints

    @staticmethod
    @abstractmethod
    def is_wanted(params: Params) -> bool: ...

    @abstractmethod
    def fit(self, fold: Fold) -> Part: ...

    def is_worth_refitting(self, plan: Plan) -> bool:
        return True

    def curve(self) -> list[Epoch]:
        """Its scores on held-out documents after each epoch."""
        return []


class OneShotLearner(Learner):
    """It makes no choices on held-out documents, and its only checkpoint is the finished part."""

    @abstractmethod
    def learn(self, examples: Examples) -> Part: ...

    def fit(self, fold: Fold) -> Part:
        if saved := self.checkpoints.load(name := fold.name_of(self.name)):
            return PARTS[self.name].load(State(*saved))
        part = self.learn(fold.train)
        self.checkpoints.save(name, part.save())
        return part
