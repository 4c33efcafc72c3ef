"""A feed-forward language model: the next word, from the vectors of the few words before it."""

from dataclasses import asdict
from pathlib import Path
from typing import Self

import numpy as np
import torch
from safetensors.numpy import load_file
from torch import Tensor, nn

from seqcnn.model.compute.arrays import Floats, Integers
from seqcnn.model.compute.devices import to_arrays, to_tensors
from seqcnn.model.errors import InputError
from seqcnn.model.files import read_json, write_arrays, write_json
from seqcnn.model.saving import format_1
from seqcnn.model.text.documents import UNKNOWN, Documents
from seqcnn.model.text.tokenizer import TextSettings, Tokenizer
from seqcnn.model.text.vocabulary import Vocabulary

_DESCRIPTION, _WEIGHTS = "language_model.json", "weights.safetensors"


class LanguageModel(nn.Module):
    """The softmax is adaptive (Grave et al., 2017), so that rare words cost little."""

    def __init__(self, tokenizer: Tokenizer, *, context: int, dim: int, hidden_units: int) -> None:
        super().__init__()
        self.tokenizer, words = tokenizer, len(tokenizer.vocabulary)
        self.sizes = {"context": context, "dim": dim, "hidden_units": hidden_units}
        self.embedding = nn.Embedding(words + 1, dim)  # The last row is for a text's start.
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.hidden = nn.Linear(context * dim, hidden_units)
        cutoffs = sorted({1 + words // 16, 1 + words // 4})
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(
            hidden_units, words, cutoffs, div_value=2, head_bias=True
        )

    def forward(self, documents: Documents, tokens: Integers) -> Tensor:
        """[tokens]: the log probability of the word at each of these places."""
        offsets = documents.token_offsets
        starts = offsets[np.searchsorted(offsets, tokens, "right") - 1]
        words = torch.from_numpy(documents.words_at(tokens)).long()
        return self.softmax(self._read(documents, tokens, starts), words).output

    @torch.no_grad()
    def next_words(self, text: str, count: int) -> list[tuple[str, float]]:
        """The likeliest words to follow `text`, with their probabilities."""
        document = self.tokenizer.encode([text]).documents
        state = self._read(document, document.token_offsets[1:], document.token_offsets[:1])
        probabilities = self.softmax.log_prob(state)[0, UNKNOWN + 1 :].exp().tolist()
        ranked = zip(self.tokenizer.vocabulary.words, probabilities, strict=True)
        return sorted(ranked, key=lambda pair: -pair[1])[:count]

    def word_vectors(self) -> Floats:
        """[words, dim], in the order of the vocabulary's words."""
        return self.embedding.weight.detach()[UNKNOWN + 1 : -1].numpy()

    def _read(self, documents: Documents, tokens: Integers, starts: Integers) -> Tensor:
        """[tokens, hidden_units], from the words before each token, back to its text's start."""
        before = tokens[:, None] + np.arange(-self.sizes["context"], 0)
        inside = before >= starts[:, None]
        words = np.full(before.shape, len(self.tokenizer.vocabulary))
        words[inside] = documents.words_at(before[inside])
        return self.hidden(self.embedding(torch.from_numpy(words)).flatten(1)).tanh()

    def save(self, folder: Path) -> None:
        description = {
            "reading": asdict(self.tokenizer.settings),
            "vocabulary": [self.tokenizer.vocabulary.words, self.tokenizer.vocabulary.lowercase],
            "sizes": self.sizes,
        }
        write_json(folder / _DESCRIPTION, description)
        write_arrays(folder / _WEIGHTS, to_arrays(self.state_dict()))

    @classmethod
    def open(cls, folder: Path) -> Self:
        if not (folder / _DESCRIPTION).is_file():
            raise InputError(
                f"{folder} holds no language model. Set language_model.enabled to true in "
                "params.yaml, run `dvc repro`, and give the folder data/language_model."
            )
        stored = read_json(folder / _DESCRIPTION)
        settings = TextSettings.from_json(format_1.upgrade_text_settings(stored["reading"]))
        vocabulary = Vocabulary(*stored["vocabulary"])
        model = cls(Tokenizer(settings, vocabulary), **stored["sizes"])
        model.load_state_dict(to_tensors(load_file(folder / _WEIGHTS)))
        return model
