"""Calling DVC, whose Python API promises no stability, as a command."""

import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from seqcnn.model.errors import InputError

# With -P, a user's own dvc.py or random.py in the workspace cannot stand in for a library.
PYTHON = (sys.executable, "-P", "-m")
DVC = (*PYTHON, "dvc")


def environment() -> dict[str, str]:
    """One in which stages find this installation's `seqcnn`, activated or not."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    return os.environ | {"PATH": path, "DVC_NO_ANALYTICS": "1"}


def output_of(*command: str, folder: Path = Path()) -> str:
    result = subprocess.run(command, cwd=folder, env=environment(), capture_output=True, text=True)
    if result.returncode:
        raise InputError(result.stderr.strip() or result.stdout.strip())
    return result.stdout
