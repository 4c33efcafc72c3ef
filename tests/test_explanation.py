import json

import numpy as np
import pytest
import torch
from corpora import CUES, documents_of, reviews
from workspaces import seqcnn_command

from seqcnn import InputError
from seqcnn.model.attribution import linear_credit, network_credit
from seqcnn.model.documents import NO_LIMITS, Limits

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
    document, contrast = classifier.encoder.encode([row["text"]]), np.array([1, -0.3, -0.7])
    parts, only = classifier.parts, np.arange(1)
    margin = (parts.linear.score(document)[0] - parts.linear.bias) @ contrast
    assert linear_credit(parts.linear, document, contrast).sum() == pytest.approx(margin, abs=1e-5)

    silent = parts.network.convolution.bias.new_zeros(len(document.sentence_offsets) - 1, 48)
    summary = parts.network.read_sentences(silent, document.document_offsets, torch.float32)
    baseline = parts.network.classify(summary).detach()
    gain = (parts.network.score(document, only, NO_LIMITS) - baseline)[0].numpy() @ contrast
    credit = network_credit(parts.network, document, NO_LIMITS, contrast)
    assert credit.sum() == pytest.approx(gain, rel=0.05, abs=0.05)


def test_words_that_the_network_does_not_read_get_no_credit(classifier):
    document = documents_of([[[1, 2, 3], [4, 5, 6], [7]]])
    credit = network_credit(classifier.parts.network, document, Limits(2, 2), np.array([1.0, 0, 0]))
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
