"""What the package needs, and what a command reads and imports before it starts its work."""

import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from workspaces import ROOT

FIT = """
import seqcnn
small = {"glove.dim": 8, "glove.epochs": 1, "model.feature_maps": 4}
texts = [f"{word} film number {n}" for n in range(20) for word in ("good", "bad")]
seqcnn.SequentialCNNClassifier(epochs=1, params=small).fit(texts, [0, 1] * 20)
"""


@pytest.mark.parametrize(
    ("code", "needed", "slow"),
    [
        ("import seqcnn.pipeline.runner, seqcnn.pipeline.stages.check", "pydantic", "numpy"),
        (FIT, "torch", "torch._dynamo"),
    ],
    ids=["check", "training"],
)
def test_a_slow_module_is_not_imported_in_vain(code, needed, slow, tmp_path):
    command = [sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"]
    modules = subprocess.check_output(command, cwd=tmp_path, text=True).split()
    assert needed in modules
    assert slow not in modules


def test_each_lower_bound_is_the_version_that_the_tests_run_with():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    extras = project["optional-dependencies"]
    for needed in map(Requirement, [*project["dependencies"], *extras["dask"], *extras["onnx"]]):
        [lowest] = (rule.version for rule in needed.specifier if rule.operator == ">=")
        assert Version(lowest) == Version(pins[canonicalize_name(needed.name)]), needed
