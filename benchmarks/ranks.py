"""Two ranks beside one process: the table of docs/scale.md."""

from argparse import Namespace

from harness import CORPORA, PATHS, Rows, argument_parser, print_table, run, set_params, workspace

from seqcnn.model.files import read_json


def rows(arguments: Namespace) -> Rows:
    for name in arguments.only:
        corpus = arguments.shared / "corpora" / name
        folder = workspace(arguments.work / f"ranks-{name}", corpus, *CORPORA[name])
        run("dvc", "repro", "channels", "padding", "audit", "compare", folder=folder)
        for ranks in (1, 2):
            set_params(folder, f"runtime.ranks={ranks}")
            seconds = run("seqcnn", "stage", "train", folder=folder).seconds
            run("seqcnn", "stage", "evaluate", folder=folder)
            metrics = read_json(folder / PATHS.metrics)
            errors = metrics["test"]["error"], metrics["parts"]["network"]["error"]
            yield [name, ranks, *(f"{100 * error:.2f}" for error in errors), f"{seconds:.0f} s"]


if __name__ == "__main__":
    options = argument_parser(__doc__, list(CORPORA)).parse_args()
    print_table(["Corpus", "Ranks", "Error", "Network alone", "`train`"], rows(options))
