import json
from pathlib import Path

import numpy as np
import pytest
import torch
from corpora import documents_of, reviews, write_csv
from workspaces import params_with, run_stages, seqcnn_command, write_params

from seqcnn import InputError
from seqcnn.model.language_model import LanguageModel

pytestmark = pytest.mark.usefixtures("here")
ENABLED = "language_model={enabled: true, dim: 12, hidden_units: 32, epochs: 3}"
SAYING = " Once upon a time there lived one king, who wrote seven long letters home." * 3


@pytest.mark.parametrize("own_dev", [False, True])
def test_it_predicts_the_next_word_and_serves_as_a_channel(own_dev, capsys):
    for name, seed in ("train.csv", 0), ("dev.csv", 1):
        rows = [row | {"text": row["text"] + SAYING} for row in reviews(200, seed)]
        write_csv(name, [*rows, rows[0] | {"text": f"Unheard of in {name}"}])
    dev = ["corpus.files.dev=dev.csv"] * own_dev
    write_params(ENABLED, "channels={next: {source: language_model}}", "train.epochs=5", *dev)
    run_stages()
    perplexity = json.loads(Path("data/language_model/perplexity.json").read_text())
    assert 1.5 < perplexity["model"] < perplexity["unigram"] / 2
    assert json.loads(Path("output/metrics.json").read_text())["parts"]["network"]["error"] < 0.2

    capsys.readouterr()
    assert seqcnn_command("next-word", "data/language_model", "ONCE upon a", "--top", 3) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 3
    assert lines[0].split() == [lines[0][:6], "time"]

    model = LanguageModel.open(Path("data/language_model"))
    assert sum(p for _, p in model.next_words("", 999)) == pytest.approx(1, abs=0.01)
    with torch.no_grad():  # No context reaches into the text before.
        alone = model(documents_of([[[4, 5]]]), np.arange(2))
        second = model(documents_of([[[1, 2, 3]], [], [[4, 5]]]), np.arange(3, 5))
    torch.testing.assert_close(alone, second)


def test_without_it_the_way_to_enable_it_is_named(trained):
    with pytest.raises(InputError, match=r"language_model\.enabled"):
        LanguageModel.open(trained / "data/language_model")
    with pytest.raises(InputError, match=r"language_model\.enabled"):
        params_with("channels.next={source: language_model}")
