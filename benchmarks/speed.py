"""Speed and memory, each beside its yardstick: the tables of docs/speed.md."""

import ratios
import starting
import training
from harness import argument_parser, print_table
from shapes import SHAPES, stage_rows, time_stages

PARTS = ["training", "segmenting", "glove", "scoring", "starting", *SHAPES]

if __name__ == "__main__":
    parser = argument_parser(__doc__, PARTS)
    parser.add_argument("--python38", default="python3.8", help="One that has glove-python-binary.")
    parser.add_argument("--device", default="cpu", help="For training and its yardstick.")
    options = parser.parse_args()
    only = options.only

    time_stages(options, "small")  # Compiles the kernels, as the first run after an install does.
    timed = {name: time_stages(options, name) for name in ["imdb", *filter(only.count, SHAPES)]}
    print_table(["Stage", *timed], stage_rows(timed))

    header = ["Work", "seqcnn", "Yardstick", "Ratio"]
    if "training" in only:
        print_table(header, training.rates(options))
    if "training" in only and options.device == "cpu":
        print_table(["Milliseconds of a step", "fp32", "bf16"], training.profile(options))
    if "segmenting" in only:
        print_table(header, ratios.segmenting(options, timed["imdb"]))
    if "glove" in only:
        print_table(header, ratios.glove(options, timed["imdb"]))
    if "scoring" in only:
        print_table(header, ratios.scoring(options, timed))
    if "starting" in only:
        print_table(["Command", "Seconds"], starting.times(options, timed["imdb"].folder))
