"""A workspace that an earlier release made."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path

import pytest
from corpora import reviews, write_csv
from workspaces import FIXTURES, ROOT, SMALL, edit_params, run, run_stages, seqcnn_command

from seqcnn import InputError
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.workspace.graph import entries

OWN_STAGE = "stages:\n  # Ours.\n  notify:\n    cmd: echo done\n    deps: [output/metrics.json]\n"


@pytest.fixture(autouse=True)
def _format_1(here):
    old = FIXTURES / "format_1_workspace"
    shutil.copy(old / "params.yaml", here)
    Path("dvc.yaml").write_text((old / "stages.yaml").read_text().replace("stages:\n", OWN_STAGE))


def without(section):
    tree = params_file.read_tree()
    del tree[section]
    Path("params.yaml").write_text(params_file.write_yaml(tree))


def test_its_params_open_whole_and_it_runs_with_no_upgrade(here):
    def is_within(old, new):
        if isinstance(old, dict):
            return all(is_within(value, new[key]) for key, value in old.items())
        return (tuple(old) if isinstance(old, list) else old) == new

    assert is_within(params_file.read_tree(), asdict(params_file.load()))
    write_csv("train.csv", reviews(100))
    edit_params(here, "corpus.files.train=train.csv", *SMALL)
    run(here, "dvc", "init", "--no-scm")
    assert "done" in run(here, "dvc", "repro").splitlines()


def test_an_encoder_needs_the_upgrade(here):
    write_csv("train.csv", reviews(9))
    edit_params(here, "corpus.files.train=train.csv", "pretrained.models=[some/encoder]")
    with pytest.raises(InputError, match=r"lacks the stage encode.*seqcnn upgrade"):
        run_stages(last="check")


def test_upgrade_renews_our_stages_and_keeps_the_user_s_own(here):
    before = Path("dvc.yaml").read_text()
    assert seqcnn_command("upgrade") == seqcnn_command("upgrade") == 0
    assert [path.read_text() for path in here.glob("*.old")] == [before]
    graph, ours = (params_file.parse_yaml((f / "dvc.yaml").read_text(), "it") for f in (here, ROOT))
    assert graph["stages"].pop("notify")["cmd"] == "echo done"
    assert json.dumps(graph, sort_keys=True) == json.dumps(ours, sort_keys=True)
    assert "# Ours." in Path("dvc.yaml").read_text()


@pytest.mark.parametrize("section", ["classic", "glove", "train"])
def test_a_section_may_go_once_dvc_yaml_is_upgraded(section, here):
    write_csv("train.csv", reviews(9))
    edit_params(here, "corpus.files.train=train.csv")
    without(section)
    with pytest.raises(InputError, match=f"lists {section}.*seqcnn upgrade"):
        run_stages(last="check")
    assert seqcnn_command("upgrade") == 0
    run_stages(last="check")
    stages = entries(params_file.parse_yaml(Path("dvc.yaml").read_text(), "it")).values()
    assert not any(section in stage.get("params", []) for stage in stages)
