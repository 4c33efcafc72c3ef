import re
from dataclasses import fields, is_dataclass

import pytest
from workspaces import ROOT, params_with, run_stages, write_params

from seqcnn import InputError
from seqcnn.pipeline import params_file, presets
from seqcnn.pipeline.params import Channel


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
    tree["corpus"].update(text_column=["a: b", "null"], labels={"<=2": "#1", "yes": "é'\""})
    params = params_file.validate(tree)
    assert params_file.validate(params_file.parse_yaml(params_file.render(params), "it")) == params


def test_a_section_that_dvc_needs_cannot_be_left_out():
    tree = presets.read_preset("default")
    del tree["glove"]
    with pytest.raises(InputError, match="no glove section"):
        params_file.validate(tree)


def test_the_checkout_has_every_param_and_the_docs_describe_it():
    params = params_file.validate(params_file.parse_yaml((ROOT / "params.yaml").read_bytes(), "it"))
    docs = (ROOT / "docs/params.md").read_text()
    for section in fields(params):
        own = docs.partition(f"## {section.name}\n")[2].partition("\n## ")[0]
        kind = section.type if is_dataclass(section.type) else Channel
        assert all(f.metadata["description"] in own for f in fields(kind))
        assert re.findall(r"^\| `(\w+)`", own, re.MULTILINE) == [f.name for f in fields(kind)]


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
