"""A real Prefect server, driven through Chromium and over HTTP."""

import select
import signal
import socket
from pathlib import Path
from types import SimpleNamespace

import httpx
import psutil
import pytest
from corpora import reviews, write_csv
from playwright.sync_api import expect
from workspaces import eventually, free_port, init_small, run, stages_run, start, write_params

from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.flow.form import save_form

OWN_STAGE = """stages:
  notify:
    cmd: cp output/metrics.json output/copy.json && sh pause.sh
    deps: [output/metrics.json, pause.sh]
    outs: [output/copy.json]
"""


def processes_in(folder):
    return [p for p in psutil.process_iter(["cwd", "cmdline"]) if p.info["cwd"] == str(folder)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("flow")
    write_csv(folder / "train.csv", reviews(200))
    init_small(folder, "--train", folder / "train.csv")
    (folder / "dvc.yaml").write_text(
        (folder / "dvc.yaml").read_text().replace("stages:\n", OWN_STAGE, 1)
    )
    (folder / "pause.sh").write_text("true")
    run(folder, "dvc", "repro", "channels", "padding", "audit")
    return folder


@pytest.fixture(scope="module")
def ui(folder):
    url = f"http://127.0.0.1:{free_port()}"
    with start(folder, "seqcnn", "ui", "--port", url.rpartition(":")[2]) as process:
        form = next(line.split()[-1] for line in process.stdout if line.startswith("Start a run"))
        password = process.stdout.readline().split()[-1]
        with httpx.Client(
            base_url=f"{url}/api", auth=tuple(password.split(":")), timeout=60, trust_env=False
        ) as api:
            token = api.get("/csrf-token", params={"client": "test"}).json()["token"]
            api.headers.update({"Prefect-Csrf-Token": token, "Prefect-Csrf-Client": "test"})
            starting = f"/deployments/{form.split('/')[-2]}/create_flow_run"
            yield SimpleNamespace(url=url, form=form, password=password, api=api, starting=starting)
        process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=90)[0]
    eventually(lambda: not processes_in(folder), 10)


def submit(ui, **parameters):
    return ui.api.post(ui.starting, json={"parameters": parameters}).raise_for_status().json()["id"]


def ending(ui, run_id):
    def final():
        state = ui.api.get(f"/flow_runs/{run_id}").json()["state"]
        return state if state["type"] in ("COMPLETED", "FAILED", "CANCELLED", "CRASHED") else None

    return eventually(final)


def listed(ui, kind, run_id):
    return ui.api.post(f"/{kind}/filter", json={"flow_runs": {"id": {"any_": [run_id]}}}).json()


def test_a_run_from_the_form_finishes_with_its_artifacts(ui, folder, page, tmp_path):
    expect.set_options(timeout=30_000)
    page.set_default_timeout(30_000)
    page.goto(ui.form)
    page.locator("input[type=password]").fill(ui.password)
    page.get_by_role("button", name="Login").click()
    page.get_by_label("epochs").fill("1")
    page.screenshot(path=tmp_path / "form.png")
    with page.expect_response("**/create_flow_run") as created:
        page.get_by_role("button", name="Submit").click()
    started = created.value.json()
    assert ending(ui, started["id"])["message"].startswith("Test error")

    def all_tasks():
        found = {task["name"]: task for task in listed(ui, "task_runs", started["id"])}
        return found if found.get("notify", {}).get("state_type") == "COMPLETED" else None

    tasks = eventually(all_tasks)
    ran = {name for name, task in tasks.items() if task["state_name"] != "Cached"}
    assert ran == {"check", "train", "compare", "evaluate", "notify"}
    assert [edge["id"] for edge in tasks["notify"]["task_inputs"]["wait_for"]] == [
        tasks["evaluate"]["id"]
    ]

    page.goto(f"{ui.url}/v2/runs/flow-run/{started['id']}")
    expect(page.get_by_text("> seqcnn stage check").first).to_be_attached()
    page.get_by_role("tab", name="Artifacts").click()
    for key in ("metrics", "padding-histograms", "row-account"):
        expect(page.get_by_text(key, exact=True).first).to_be_visible()
    page.screenshot(path=tmp_path / "run.png")
    page.get_by_text("padding-histograms", exact=True).click()
    page.wait_for_function(
        "document.querySelector('img[src^=\"data:image/svg\"]')?.naturalWidth > 500"
    )
    page.screenshot(path=tmp_path / "histograms.png")
    page.go_back()
    page.get_by_text("metrics", exact=True).click()
    expect(page.get_by_role("cell", name="test, network")).to_be_visible()
    page.screenshot(path=tmp_path / "metrics.png")

    text = (folder / "params.yaml").read_text()
    assert params_file.parse_yaml(text, "it")["train"]["epochs"] == 1
    assert "# Documents in a training step." in text
    assert stages_run(run(folder, "dvc", "repro")) == []


def test_no_password_or_another_origin_starts_nothing(ui):
    before = ui.api.post("/flow_runs/count").json()
    assert ui.api.post(ui.starting, json={}, auth=None).status_code == 401
    assert (
        ui.api.post(ui.starting, json={}, headers={"Origin": "http://other.test"}).status_code
        == 403
    )
    assert ui.api.post("/flow_runs/count").json() == before


def test_a_bad_value_is_refused_before_anything_runs(ui, folder):
    before = (folder / "params.yaml").read_text()
    assert ui.api.post(ui.starting, json={"parameters": {"epochs": -1}}).is_client_error
    run_id = submit(ui, epochs=7, test_file="missing.csv")
    assert "missing.csv does not exist" in ending(ui, run_id)["message"]
    assert listed(ui, "task_runs", run_id) == []
    assert (folder / "params.yaml").read_text() == before


def test_a_failing_stage_shows_its_own_message_on_the_user_s_server(ui, folder):
    before = (folder / "params.yaml").read_text()
    server = {
        "PREFECT_API_URL": f"{ui.url}/api",
        "PREFECT_API_AUTH_STRING": ui.password,
        "PREFECT_HOME": str(folder / ".prefect"),
    }
    output = run(folder, "seqcnn", "flow", "--set", "corpus.text_column=body", fails=True, **server)
    (folder / "params.yaml").write_text(before)
    latest = ui.api.post("/flow_runs/filter", json={"sort": "START_TIME_DESC"}).json()[0]
    assert latest["state"]["message"].startswith('ingest@train: train.csv has no column "body"')
    assert latest["state"]["message"] in output


def test_a_run_keeps_others_out_and_cancelling_it_leaves_no_process(ui, folder):
    def pausing():
        return [p for p in processes_in(folder) if "sleep" in (p.info["cmdline"] or [])]

    idle = set(processes_in(folder))
    (folder / "pause.sh").write_text("sleep 600")
    run_id = submit(ui)
    eventually(pausing)
    assert "Another run is using this workspace" in run(folder, "dvc", "repro", fails=True)
    ui.api.post(
        f"/flow_runs/{run_id}/set_state", json={"state": {"type": "CANCELLING"}}
    ).raise_for_status()
    assert ending(ui, run_id)["type"] == "CANCELLED"
    eventually(lambda: set(processes_in(folder)) <= idle, 30)


def test_a_flow_run_without_the_ui_redoes_nothing_of_dvc_s_and_passes_no_proxy(folder):
    (folder / "pause.sh").write_text("true")
    run(folder, "dvc", "repro")
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        proxies = dict.fromkeys(["http_proxy", "HTTP_PROXY", "all_proxy"], address)
        output = run(folder, "seqcnn", "flow", no_proxy="other.test", NO_PROXY="", **proxies)
        assert not select.select([proxy], [], [], 0)[0]
    assert output.count("Running stage") == 1
    assert output.splitlines()[-1].startswith("Test error")


def test_the_form_reads_another_file_as_init_would(here):
    write_params()
    Path("bare.tsv").write_text("".join(f"{row['label']}\t{row['text']}\n" for row in reviews(30)))
    write_csv("flags.csv", [{"Body": "A text of a few words", "a": 1, "b": 0, "c": 0}])
    save_form({"corpus.files.train": "bare.tsv"}, [])
    corpus = params_file.load().corpus
    assert (corpus.header, corpus.text_column, corpus.label_column) == (False, "2", "1")
    save_form({"corpus.files.train": "flags.csv", "corpus.label_column": "[a, b]"}, [])
    corpus = params_file.load().corpus
    assert (corpus.header, corpus.text_column, corpus.label_column) == (None, "Body", ("a", "b"))
