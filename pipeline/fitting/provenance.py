"""What made a classifier, for it to store. None of it holds a text, a URL or a folder's name."""

from dataclasses import asdict
from datetime import UTC, datetime
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from seqcnn.model.files import digest, read_json
from seqcnn.pipeline.config.params import Params, split_of
from seqcnn.pipeline.fitting.dataset import Dataset
from seqcnn.pipeline.workspace.fingerprints import files_in
from seqcnn.pipeline.workspace.paths import Paths


def provenance(params: Params, dataset: Dataset, paths: Paths) -> dict[str, Any]:
    settings = asdict(params)
    del settings["runtime"], settings["compare"]
    del settings["corpus"]["files"], settings["corpus"]["downloads"]
    counts = dataset.train.targets.sum(0) + dataset.dev.targets.sum(0)
    sources = (
        (key, Path(name))
        for key, name in params.corpus.files.items()
        if split_of(key) != "test" and (paths.ingested / key / "account.json").exists()
    )
    return {
        "version": metadata.version("seqcnn"),
        "date": datetime.now(UTC).date().isoformat(),
        "files": {key: {"name": path.name, "sha256": _digest(path)} for key, path in sources},
        "documents": {own: len(getattr(dataset, own)) for own in ("train", "dev", "unlabeled")},
        "class_counts": dict(zip(dataset.task.classes, map(int, counts), strict=True)),
        "encoders": read_json(paths.encoder_sources) if params.needs_encoders else [],
        "params": _without_folders(settings),
    }


def _digest(path: Path) -> str:
    """A folder's is that of its files' digests."""
    if path.is_file():
        return digest(path)
    return sha256("".join(map(digest, files_in(path))).encode()).hexdigest()


def _without_folders(value: Any) -> Any:
    match value:
        case dict():
            return {key: _without_folders(own) for key, own in value.items()}
        case list() | tuple():
            return list(map(_without_folders, value))
        case str() if Path(value).is_absolute() and Path(value).name and Path(value).exists():
            return Path(value).name
    return value
