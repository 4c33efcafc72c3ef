"""The whole run beside the pretrained peers' training: a table of docs/accuracy.md."""

from argparse import Namespace

from harness import CORPORA, PATHS, Rows, argument_parser, print_table, run, workspace

from seqcnn.model.files import read_json

PEERS = "frozen", "setfit", "fine-tuned"


def rows(arguments: Namespace) -> Rows:
    script = arguments.shared / "yardsticks/pretrained_peers.py"
    for name in arguments.only:
        corpus, folder = arguments.shared / "corpora" / name, arguments.work / "default" / name
        workspace(folder, corpus, *CORPORA[name], preset="default")
        seconds = run("dvc", "repro", "--force", folder=folder).seconds
        error = 100 * read_json(folder / PATHS.metrics)["test"]["error"]
        yield [name, "seqcnn", f"{error:.2f}", f"{seconds:,.0f} s", "1"]
        for peer in arguments.peers:
            [found] = run(arguments.python, script, corpus, "--only", peer).json_lines()
            theirs = found["train_seconds"]
            yield [name, peer, found["error"], f"{theirs:,.0f} s", f"{theirs / seconds:.1f}"]


if __name__ == "__main__":
    parser = argument_parser(__doc__, ["banking77_10", "clinc150_10", "sst2_150"])
    parser.add_argument("--python", required=True, help="One with SetFit installed.")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    print_table(["Corpus", "System", "Error", "Time", "Times ours"], rows(parser.parse_args()))
