"""What a user fills in on Prefect's form goes into params.yaml."""

from pathlib import Path
from typing import Any

from seqcnn.model.files import replacing
from seqcnn.pipeline.config import params_file
from seqcnn.pipeline.corpus.files import check_files
from seqcnn.pipeline.corpus.guessing import guess_again, has_columns
from seqcnn.pipeline.corpus.label_cells import is_bracketed, split


def save_form(fields: dict[str, Any], assignments: list[str]) -> None:
    """A train file that lacks the columns of params.yaml is looked into, as `init` would."""
    tree = params_file.read_tree()
    before = params_file.write_yaml(tree)
    filled = {key: value for key, value in fields.items() if value}
    for key, value in filled.items():
        is_list = key.endswith("_column") and is_bracketed(value) and "," in value
        params_file.put(tree, key, split(value, ",") if is_list else value)
    for assignment in filter(str.strip, assignments):
        params_file.assign(tree, assignment)
    check_files(corpus := params_file.validate(tree).corpus)

    train = Path(filled.get("corpus.files.train", ""))
    if train.name and train.exists() and not has_columns(train, corpus):
        keys = *filled, *(own.partition("=")[0].strip() for own in assignments)
        tree["corpus"].update(guess_again(train, corpus, {k.removeprefix("corpus.") for k in keys}))
    if (after := params_file.write_yaml(tree)) != before:
        with replacing(params_file.PARAMS_FILE) as new:
            new.write_text(after, "utf-8")
