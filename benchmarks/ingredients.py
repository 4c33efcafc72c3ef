"""What each ingredient adds, on a dev split of IMDB by film. No test text is scored."""

import re
from argparse import Namespace
from collections.abc import Iterator

from harness import argument_parser, print_table, run, set_params, workspace

from seqcnn.pipeline.config.params_file import PARAMS_FILE

SET_UP = ["corpus.group_column=movie", "split.max_dev=5000", "train.refit=false"]
VARIANTS = {
    "default": [],
    "no-adversarial": ["train.adversarial=0"],
    "no-whitening": ["channels.corpus.whiten=0"],
    "no-document-max": ["model.document_max=false"],
    "no-input-dropout": ["train.word_dropout=0", "model.vector_dropout=0"],
}


def rows(arguments: Namespace) -> Iterator[list[str]]:
    sets = [part for assignment in SET_UP for part in ("--set", assignment)]
    folder = workspace(arguments.work / "ingredients", arguments.shared / "corpora/imdb", *sets)
    defaults = (folder / PARAMS_FILE).read_bytes()
    for name in arguments.only:
        set_params(folder, *VARIANTS[name])
        try:
            run("dvc", "repro", "channels", "padding", folder=folder)
            training = run("seqcnn", "stage", "train", folder=folder)
        finally:
            (folder / PARAMS_FILE).write_bytes(defaults)
        [errors] = re.findall(r"Error on dev: (.*)", training.output)
        yield [name, *re.findall(r"([\d.]+)%", errors)]


if __name__ == "__main__":
    parser = argument_parser(__doc__, list(VARIANTS))
    print_table(["Variant", "Error", "Network", "Linear"], rows(parser.parse_args()))
