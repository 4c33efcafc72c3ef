"""The exports of labelling tools, told by their shape."""

from collections.abc import Callable
from typing import Any, NamedTuple

from seqcnn.pipeline.corpus.readers import label_studio
from seqcnn.pipeline.corpus.readers.columns import dig, folded
from seqcnn.pipeline.corpus.readers.table import Row, Table, as_text


class Export(NamedTuple):
    params: dict[str, Any]
    """Of the corpus section."""
    texts: list[str] | None = None
    """The columns that can be the text, if the tool limits those."""
    labels: list[str] | None = None


def _label_studio(table: Table, rows: list[Row]) -> Export | None:
    if label_studio.is_task(rows[0]):
        annotations = (dig(row, [label_studio.ANNOTATIONS, "0"]) for row in rows)
        controls = {folded(n): n for own in annotations for n in label_studio.answers_of(own)}
        texts = [path for path in table.paths if path.lower().startswith("data.")]
        return Export(
            {}, texts, [f"{label_studio.ANNOTATIONS}.{name}" for name in controls.values()]
        )
    if table.find("annotation_id") and table.find("lead_time"):  # Its CSV and JSON-MIN.
        own = "id annotator annotation_id created_at updated_at lead_time agreement history".split()
        others = [name for name in table.columns if name.strip().lower() not in own]
        return Export({}, others, others)
    return None


def _prodigy(table: Table, rows: list[Row]) -> Export | None:
    answer = table.find("answer")
    if not (answer and (table.find("_task_hash") or table.find("options"))):
        return None
    params: dict[str, Any] = {"answer_column": answer.key}
    if accepted := table.find("accept"):
        options = (own for row in rows for own in dig(row, ["options"]) or [])
        names = {as_text(dig(own, ["id"])): as_text(dig(own, ["text"])) for own in options}
        if all(map(str.isdecimal, names)) and all(names.values()):
            params["labels"] = names
    return Export(params, labels=[accepted.key] if accepted else None)


def _doccano(table: Table, rows: list[Row]) -> Export | None:
    if not ((label := table.find("label")) and table.find("id") and table.find("Comments")):
        return None
    cells = {cell for row in rows if isinstance(cell := label.of(row), str)}
    has_lists = any("#" in cell.strip("#") for cell in cells)
    return Export({"label_separator": "#"} if has_lists else {})


def _spacy(table: Table, rows: list[Row]) -> Export | None:
    cats = table.find("cats")
    return Export({}, labels=[cats.key]) if cats and not table.find("label") else None


def _datasets(table: Table, rows: list[Row]) -> Export | None:
    return Export({}, labels=list(table.class_columns)) if table.class_columns else None


TOOLS: dict[str, Callable[[Table, list[Row]], Export | None]] = {
    "Label Studio": _label_studio,
    "Prodigy": _prodigy,
    "doccano": _doccano,
    "spaCy": _spacy,
    "Hugging Face datasets": _datasets,
}
