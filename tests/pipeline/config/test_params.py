import re
import runpy

import pytest
from workspaces import ROOT, params_with, run_stages, write_params

from seqcnn import InputError
from seqcnn.pipeline.config import params_file, presets
from seqcnn.pipeline.config.rendering import render


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("train.epocs=3", "train.epocs is not a param. Did you mean train.epochs?"),
        ("trian.epochs=3", "trian is not a param. Did you mean train?"),
        ("train.gru_size=3", "Did you mean model.gru_size?"),
        ("channels.corpus.nrom=1", "Did you mean channels.corpus.norm?"),
        ("train.epochs=0", "train.epochs is 0, but it should be greater than or equal to 1"),
        ("train.epochs='3'", 'train.epochs is "3", but it should be a valid integer'),
        ("train.epochs=true", "train.epochs is true"),
        ("train.learning_rate=.inf", "train.learning_rate is Infinity"),
        ("train.optimizer=sgd", "should be 'adamw' or 'rmsprop'"),
        ("model.ngrams=[]", "model.ngrams must list"),
        ("corpus.files={valid: a.csv}", 'corpus.files has the key "valid"'),
        ("corpus.files={test: a.csv}", "corpus.files needs the path of a train file"),
        ("corpus.label_column=Text", "cannot be a text_column too"),
        ("channels={}", "channels needs at least one"),
        ("train.epochs", "should be KEY=VALUE"),
        ("train.epochs=[1", "is not YAML"),
    ],
)
def test_a_bad_param_is_named(assignment, message):
    with pytest.raises(InputError, match=re.escape(message)):
        params_with(assignment)


def test_yaml_is_read_as_dvc_reads_it():
    params = params_with(
        "corpus.language=no", "train.learning_rate=1e-5", "corpus.labels={1: 0, 2: null}"
    )
    assert (params.corpus.language, params.train.learning_rate) == ("no", 1e-5)
    assert params.corpus.labels == {"1": "0", "2": None}


@pytest.mark.parametrize("preset", presets.NAMES)
def test_a_rendered_preset_reads_back_the_same(preset):
    tree = presets.read_preset(preset)
    params_file.put(tree, "pretrained.models", ["some/encoder@0"])
    tree["corpus"].update(text_column=["a: b", "null"], labels={"<=2": "#1", "yes": "é'\""})
    params = params_file.validate(tree)
    assert params_file.validate(params_file.parse_yaml(render(params), "it")) == params


def test_init_writes_only_the_sections_that_are_read_or_changed():
    def sections(*assignments):
        return set(params_file.parse_yaml(render(params_with("glove={}", *assignments)), "it"))

    usual = sections()
    assert not usual & {"classic", "language_model"}
    assert usual - sections("model.kind=linear") == {"channels", "glove", "padding"}
    assert sections("compare.kinds=[lda]") - usual == {"classic"}
    assert sections("classic.trees=3") - usual == {"classic"}


def test_params_yaml_and_its_page_are_what_make_params_writes():
    for path, text in runpy.run_path(ROOT / "docs/make_params.py")["generated"]().items():
        assert path.read_text("utf-8") == text, "Run: make params"


@pytest.mark.usefixtures("here")
def test_a_stage_fails_if_its_own_params_change_while_it_runs(monkeypatch):
    write_params()
    for edit, fails in [("train.epochs=9", False), ("glove.dim=9", True)]:
        monkeypatch.setattr(
            "seqcnn.pipeline.stages.glove.run", lambda *_, edit=edit: write_params(edit)
        )
        if fails:
            with pytest.raises(InputError, match=r"glove changed in params\.yaml"):
                run_stages("glove", "glove")
        else:
            run_stages("glove", "glove")
