"""What made a classifier, for it to store. None of it holds a text, a URL or a folder's name."""

from dataclasses import asdict
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path
from typing import Any

from seqcnn.model.files import read_json
from seqcnn.pipeline.config.params import Params, split_of
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.workspace.paths import Paths


def provenance(params: Params, dataset: Dataset, paths: Paths) -> dict[str, Any]:
    settings = asdict(params)
    del settings["runtime"], settings["compare"]
    del settings["corpus"]["files"], settings["corpus"]["downloads"]
    counts = dataset.train.targets.sum(0) + dataset.dev.targets.sum(0)
    learnt = (key for key in params.corpus.files if split_of(key) != "test")
    accounts = {key: paths.ingested / key / "account.json" for key in learnt}
    return {
        "version": metadata.version("seqcnn"),
        "date": datetime.now(UTC).date().isoformat(),
        "files": {key: read_json(own)["file"] for key, own in accounts.items() if own.exists()},
        "documents": {own: len(getattr(dataset, own)) for own in ("train", "dev", "unlabeled")},
        "class_counts": dict(zip(dataset.task.classes, map(int, counts), strict=True)),
        "encoders": read_json(paths.encoder_sources) if params.needs_encoders else [],
        "params": _without_folders(settings),
    }


def _without_folders(value: Any) -> Any:
    match value:
        case dict():
            return {key: _without_folders(own) for key, own in value.items()}
        case list() | tuple():
            return list(map(_without_folders, value))
        case str() if Path(value).is_absolute() and Path(value).name and Path(value).exists():
            return Path(value).name
    return value
