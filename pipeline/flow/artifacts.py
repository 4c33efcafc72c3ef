"""A run's results as Prefect artifacts. They come from the outputs, since a stage may be cached."""

from base64 import b64encode
from textwrap import indent

from prefect.artifacts import create_image_artifact, create_markdown_artifact

from seqcnn.model.files import read_json
from seqcnn.pipeline.workspace.paths import Paths


def publish_results() -> str:
    """Returns the headline."""
    from seqcnn.pipeline.evaluation.metrics import describe_routing
    from seqcnn.pipeline.evaluation.report import charts  # matplotlib is slow to import.

    paths = Paths()
    metrics, padding = read_json(paths.metrics), read_json(paths.padding)
    table = ["| | Documents | Error | Macro-F1 | Calibration error |", "|---" * 5 + "|"]
    row = "| {} | {documents:,} | {error:.2%} | {macro_f1:.3f} | {ece:.3f} |"
    table += [row.format(split, **metrics[split]) for split in ("test", "dev")]
    table += [
        f"| test, {part.replace('_', ' ')} | | {scores['error']:.2%} | | |"
        for part, scores in metrics["parts"].items()
    ]
    table += [row.format(name, **scores) for name, scores in metrics["slices"].items()]
    table += ["", describe_routing(metrics["routing"])]
    create_markdown_artifact("\n".join(table), "metrics", "Metrics")

    if padding["words"]:
        svg = b64encode(charts.lengths(paths.histograms, padding).encode()).decode()
        lost = f"The cuts lose {padding['word_loss']:.2%} of the words"
        create_image_artifact(f"data:image/svg+xml;base64,{svg}", "padding-histograms", lost)

    # Indented, as code, so that no label or path is taken for Markdown.
    account = indent(paths.account.read_text("utf-8"), "    ")
    create_markdown_artifact(account, "row-account", "Rows read, kept and dropped")
    interval = "95% interval {low:.2%} to {high:.2%}".format(**metrics["error_interval"])
    return f"Test error {metrics['test']['error']:.2%} ({interval}). The report is {paths.report}."
