"""Choosing and fetching encoders. Only the smallest comes from the real hub."""

import json
import re
import shutil
from pathlib import Path

import pytest
from corpora import reviews, write_csv
from huggingface_hub import constants
from workspaces import ENCODER, free_port, params_with, run, seqcnn_command, serving

from seqcnn import InputError
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.encoders import choice
from seqcnn.pipeline.encoders.hub import Snapshot, fetch
from seqcnn.pipeline.encoders.packing import pack

ENGLISH = ["I cannot find my card anywhere, what should I do?", "The transfer has not arrived."]
SPANISH = ["No encuentro mi tarjeta, ¿qué debo hacer?", "La transferencia no ha llegado."]


@pytest.fixture
def copy(here):
    return Path(shutil.copytree(fetch(ENCODER).folder, "my-encoder"))


def edit(path, change):
    path.write_text(json.dumps(change(json.loads(path.read_text()))))


@pytest.mark.parametrize(
    ("assignment", "texts", "expected"),
    [
        ("corpus.language=en", ENGLISH * 20, choice.ENGLISH),
        ("corpus.language=en", [], choice.ENGLISH),
        ("corpus.language=en", SPANISH * 20, choice.MULTILINGUAL),
        ("corpus.language=en", ENGLISH * 20 + SPANISH * 20, choice.MULTILINGUAL),
        ("corpus.language=de", [], choice.MULTILINGUAL),
        ("model.kind=lda", ENGLISH, ()),
        ("model.blend=false", ENGLISH, ()),
    ],
)
def test_the_choice_follows_the_language(assignment, texts, expected, monkeypatch):
    monkeypatch.setattr(choice, "pinned", str)
    assert choice.choose_encoders(params_with(assignment), texts) == list(expected)


def test_init_pins_the_revision_and_says_the_size(here, monkeypatch, capsys):
    monkeypatch.setattr(choice, "ENGLISH", [ENCODER])
    write_csv("train.csv", [{"text": text, "label": text[0]} for text in ENGLISH])
    assert seqcnn_command("init", ".", "--train", "train.csv", "--preset", "fast") == 0
    params = params_file.load()
    assert re.fullmatch(f"{ENCODER}@[0-9a-f]{{40}}", *params.pretrained.models)
    assert "encoder" in params.sources
    assert re.search(f"{ENCODER}, 9. MB", capsys.readouterr().err)

    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "model.safetensors" in fetch(*params.pretrained.models).files


def test_with_no_hub_init_says_so_and_writes_none(here):
    write_csv("train.csv", reviews(20))
    no_hub = {"HF_ENDPOINT": f"http://127.0.0.1:{free_port()}", "HF_HOME": str(here / "hub")}
    command = "seqcnn", "init", "--train", "train.csv", "--preset", "fast"
    assert "could not be fetched" in run(
        here, *command, "a", "--encoder", ENCODER, fails=True, **no_hub
    )
    assert not Path("a").exists()
    assert "So no encoder is used" in run(here, *command, ".", **no_hub)
    assert not params_file.load().needs_encoders


def test_the_hub_is_told_nothing_but_the_name(here):
    requests = []

    def answer(request):
        requests.append((request.path, request.headers["User-Agent"]))
        request.send_error(404)

    with serving(answer) as url:
        hub = {"HF_ENDPOINT": url, "HF_HOME": str(here)}
        run(here, "seqcnn", "init", "a", "--preset", "offline", **hub)
        assert not requests
        run(here, "seqcnn", "init", "b", "--encoder", "some/name", fails=True, **hub)
    [(path, agent)] = requests
    assert path.startswith("/api/models/some/name")
    assert "torch" not in agent


def test_a_download_that_is_cut_leaves_nothing_that_passes_for_the_encoder(here):
    commit, weights, sent = "c" * 40, bytes(1000), []
    file = {"type": "file", "path": "model.safetensors", "size": len(weights), "oid": "d" * 40}

    def answer(request):
        is_file = "/resolve/" in request.path
        listed = [file] if "/tree/" in request.path else {"id": "some/name", "sha": commit}
        body = weights if is_file else json.dumps(listed).encode()
        is_resumed = "Range" in request.headers
        request.send_response(404 if is_resumed else 200)
        for header in {"Content-Length": len(body), "ETag": "e", "X-Repo-Commit": commit}.items():
            request.send_header(*header)
        request.end_headers()
        if request.command == "GET":
            sent.append(is_file)
            request.wfile.write(body[:400] if is_file and not is_resumed else body)

    command = "seqcnn", "init", "new", "--encoder", f"some/name@{commit}"
    with serving(answer) as url:
        hub = {"HF_ENDPOINT": url, "HF_HOME": str(here / "hub")}
        assert "could not be fetched" in run(here, *command, fails=True, **hub)
    assert any(sent)
    assert "The encoder" in run(here, *command, fails=True, HF_HUB_OFFLINE="1", **hub)
    assert not Path("new").exists()
    assert not any(here.rglob("model.safetensors"))


def test_a_path_that_is_not_there_is_refused():
    with pytest.raises(InputError, match="neither a folder nor a hub name"):
        fetch("./no/such/folder")


def test_pickled_weights_are_refused(copy):
    (copy / "model.safetensors").rename(copy / "pytorch_model.bin")
    with pytest.raises(InputError, match="no weights in safetensors"):
        fetch(str(copy))


def test_an_encoder_s_own_code_is_never_run(copy):
    (copy / "own.py").write_text(f"open({str(copy.absolute() / 'ran')!r}, 'w')\nclass Own: ...")
    edit(copy / "modules.json", lambda modules: [modules[0], modules[1] | {"type": "own.Own"}])
    with pytest.raises(InputError, match="needs no code of its own"):
        pack(fetch(str(copy)), 100, ())
    assert not (copy / "ran").exists()


def test_cut_weights_get_a_message(copy):
    weights = copy / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:100_000])
    with pytest.raises(InputError, match="my-encoder does not load"):
        pack(fetch(str(copy)), 100, ())


def test_the_e5_family_gets_its_prompt(copy):
    assert pack(Snapshot("intfloat/e5-small-v2@0", copy), 100, ()).settings.prompt == "query: "
