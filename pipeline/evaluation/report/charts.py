"""The report's charts, as SVG whose text stays text."""

import io
import warnings
from collections.abc import Callable, Mapping
from functools import wraps
from pathlib import Path
from typing import Any

import numpy as np
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from seqcnn.model.compute.arrays import Integers
from seqcnn.model.files import read_json
from seqcnn.pipeline.evaluation.metrics import Evaluation

_CLASSES_DRAWN, _CLASSES_WITH_COUNTS = 30, 15
_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "seqcnn",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.constrained_layout.use": True,
    "legend.frameon": False,
}


def _as_svg[**Arguments](draw: Callable[Arguments, Figure]) -> Callable[Arguments, Markup]:
    @wraps(draw)
    def drawn(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Markup:
        svg = io.StringIO()
        with rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # The browser's fonts draw the text.
            metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
            draw(*args, **kwargs).savefig(svg, format="svg", metadata=metadata)
        return Markup(svg.getvalue()[svg.getvalue().index("<svg") :])

    return drawn


@_as_svg
def confusion(matrix: Integers, classes: list[str]) -> Figure:
    """The commonest classes, and then the rest as one."""
    shown = np.argsort(-matrix[:-1].sum(1), kind="stable")[:_CLASSES_DRAWN]
    place = np.full(len(matrix), len(shown))
    place[shown] = np.arange(len(shown))
    counts = np.zeros((len(shown) + 1,) * 2, int)
    np.add.at(counts, np.ix_(place, place), matrix)
    names = [classes[k][:24] for k in shown] + ["(other or none)"]
    if not (counts[-1].any() or counts[:, -1].any()):
        counts, names = counts[:-1, :-1], names[:-1]

    figure = Figure((min(8, 3 + 0.3 * len(names)),) * 2)
    axes, shares = figure.subplots(), counts / counts.sum(1, keepdims=True).clip(1)
    axes.pcolormesh(*[np.arange(len(names))] * 2, shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(names)), names)
    axes.set(xlabel="Predicted", ylabel="Actual", aspect=1, ylim=(len(names) - 0.5, -0.5))
    size = 9 if len(names) <= _CLASSES_WITH_COUNTS else 5.5
    for actual, predicted in np.argwhere(counts):
        color = "white" if shares[actual, predicted] > 0.5 else "black"
        count = str(counts[actual, predicted])
        axes.text(predicted, actual, count, ha="center", va="center", c=color, size=size)
    return figure


@_as_svg
def learning_curves(history: list[dict[str, float]]) -> Figure:
    figure = Figure((8, 2.8))
    loss, error = figure.subplots(1, 2)
    epochs = [row["epoch"] for row in history]
    for axes, key, color in (
        (loss, "train_loss", "C0"),
        (loss, "dev_loss", "C1"),
        (error, "dev_error", "C1"),
    ):
        axes.plot(epochs, [row[key] for row in history], "o-", c=color, label=key.replace("_", " "))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.set_xlabel("Epoch")
        axes.legend()
    error.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@_as_svg
def error_by_labels(curve: list[dict[str, float]]) -> Figure:
    axes = (figure := Figure((5, 2.6))).subplots()
    axes.plot([row["labels"] for row in curve], [row["error"] for row in curve], "o-")
    axes.set(xlabel="Labelled documents", ylabel="Error", xlim=(0, None), ylim=(0, None))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    return figure


@_as_svg
def calibration(evaluation: Evaluation) -> Figure:
    figure = Figure((8, 3))
    reliability, coverage = figure.subplots(1, 2)
    stated, right, _ = evaluation.calibration()
    reliability.axline((1, 1), slope=1, c="lightgray")
    reliability.plot(stated, right, "o-")
    reliability.set(xlabel="Stated probability", ylabel="Came true")

    surest_first = ~evaluation.wrong[np.argsort(-evaluation.confidence, kind="stable")]
    kept = np.unique(np.linspace(0, len(evaluation), 101)[1:].round().astype(int).clip(1))
    coverage.plot(kept / len(evaluation), surest_first.cumsum()[kept - 1] / kept)
    if (routing := evaluation.routing())["answers"]:
        coverage.plot(routing["answered"], routing["precision"], "o", c="C1", label="Its rule")
        coverage.legend()
    coverage.set(xlabel="Documents answered, the surest first", ylabel="Right")
    for axis in (reliability.xaxis, reliability.yaxis, coverage.xaxis, coverage.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    return figure


@_as_svg
def lengths(histograms: Mapping[str, Path], padding: Mapping[str, int]) -> Figure:
    figure = Figure((8, 2.6))
    for axes, (size, path) in zip(figure.subplots(1, 2), histograms.items(), strict=True):
        rows = read_json(path)
        sizes, counts = np.array([list(row.values()) for row in rows]).T
        cut, counted = padding[size], list(rows[0])[1]
        width = 1 + cut // 50
        bins = np.arange(0.5, 1.5 * cut + 2 * width, width)
        axes.hist(sizes.clip(max=bins[-1]), bins.tolist(), weights=counts, histtype="stepfilled")
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True))
        axes.axvline(cut + 0.5, c="C3", label=f"cut at {cut}")
        axes.set_xlabel(f"{size.capitalize()} (the last bar holds all longer)")
        axes.set_ylabel(counted.capitalize())
        axes.legend()
    return figure
