import json

import numpy as np
import pytest
import torch
from corpora import CUES, documents_of, reviews
from workspaces import seqcnn_command

from seqcnn import InputError
from seqcnn.model.networks.attribution import network_credit
from seqcnn.model.text.documents import Limits

TEXT = "<p>The  plot &amp; the 😀 town.</p>It was <b>dreadful</b> and\nboring. The end."


def test_the_deciding_sentence_and_phrase_are_found_in_the_original_text(classifier):
    explanation = classifier.explain(TEXT)
    assert explanation.label == "bad"
    assert explanation.probability == pytest.approx(classifier.predict_proba([TEXT]).max())
    first, deciding, _ = explanation.sentences
    assert first.text == "The  plot &amp; the 😀 town."
    assert deciding.share > 0.6
    assert sum(abs(sentence.share) for sentence in explanation.sentences) == pytest.approx(1)
    assert any(cue in deciding.phrases[0].text for cue in CUES["bad"])
    assert all(TEXT[span.start : span.end] == span.text for span in [deciding, *deciding.phrases])
    assert classifier.explain(TEXT, "good").sentences[1].share < 0


@pytest.mark.parametrize("row", reviews(5, 3))
def test_the_credit_adds_up_to_each_part_s_score(classifier, row):
    batch, contrast = classifier.tokenizer.encode([row["text"]]), np.array([1, -0.3, -0.7])
    linear, part = classifier.parts["linear"], classifier.parts["network"]
    margin = (linear.score(batch)[0] - linear.bias) @ contrast
    assert linear.explain(batch, contrast).sum() == pytest.approx(margin, abs=1e-5)

    silent = torch.zeros(len(batch.documents.sentence_offsets) - 1, 48)
    summary = part.network.read_sentences(silent, batch.documents.document_offsets, torch.float32)
    gain = (part.score(batch) - part.network.classify(summary).detach().numpy())[0] @ contrast
    assert part.explain(batch, contrast).sum() == pytest.approx(gain, rel=0.05, abs=0.05)


def test_words_that_the_network_does_not_read_get_no_credit(classifier):
    document = documents_of([[[1, 2, 3], [4, 5, 6], [7]]])
    credit = network_credit(
        classifier.parts["network"].network, document, Limits(2, 2), np.array([1.0, 0, 0])
    )
    assert np.flatnonzero(credit).tolist() == [0, 1, 3, 4]


def test_an_empty_text_and_an_unknown_label(classifier):
    assert classifier.explain("").sentences == []
    with pytest.raises(InputError, match="not one of the classes"):
        classifier.explain("Fine.", "splendid")


def test_the_command_prints_json_or_text_that_cannot_steer_the_terminal(model, capsys):
    assert seqcnn_command("explain", model, TEXT, "--json") == 0
    assert json.loads(capsys.readouterr().out)["sentences"][2]["text"] == "The end."
    assert seqcnn_command("explain", model, "[red]Superb\x1b[2J and moving.") == 0
    printed = capsys.readouterr().out
    assert printed.startswith("good (")
    assert "[red]Superb\\x1b[2J" in printed
