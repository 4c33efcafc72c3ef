import random
from datetime import datetime, timedelta

import polars as pl
import pytest
from saved_files import save, workbook
from workspaces import run_stages, write_params

from seqcnn import InputError
from seqcnn.model.files import read_json
from seqcnn.pipeline.corpus.classes import read_labels
from seqcnn.pipeline.corpus.times import read_times
from seqcnn.pipeline.workspace.paths import Paths


def read(cells, order="auto"):
    return read_times(pl.Series(cells), order, "row {}".format, "the order").to_list()


@pytest.mark.parametrize(
    "style",
    [
        *("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%SZ", "%Y/%m/%d %H:%M", "%d/%m/%Y %H:%M"),
        *("%m/%d/%y %I:%M %p", "%d.%m.%Y, %H:%M", "%d %b %Y %H:%M", "%B %d, %Y %H:%M"),
        *("%a, %d %b %Y %H:%M:%S +0000", "%a %b %d %H:%M:%S PDT %Y"),
    ],
)
def test_random_times_come_back_however_they_are_written(style):
    rng = random.Random(style)
    times = [datetime(2020, 1, 1) + timedelta(minutes=rng.randrange(10**6)) for _ in range(40)]
    assert read([f"{time:{style}}" for time in times] + [" "]) == [*times, None]


@pytest.mark.parametrize(
    "text", ["20240331", "45382", "1711843200", "1711843200000", "2024-03-31T02:00+02:00"]
)
def test_numbers_and_zones(text):
    assert read([text]) == [datetime(2024, 3, 31)]


def test_an_unclear_order_and_what_is_no_date_are_named():
    with pytest.raises(InputError, match=r'"01/02/2024", may start with the day or the month'):
        read(["03/03/2024", "01/02/2024"])
    assert read(["01/02/2024"], "mdy") == [datetime(2024, 1, 2)]
    for cells in (["2024-01-01", "soon"], ["2024-01-01", "12:30"], ["13/01/2024", "01/13/2024"]):
        with pytest.raises(InputError, match=r"row 1 has .* not a date"):
            read(cells)


def test_test_is_the_latest_and_dev_comes_before_it(here):
    days = random.Random(0).sample(range(100), 100)
    rows = [
        [day, f"Text {day}", "new" if day > 95 else "ab"[day % 2], (when, "dd/mm/yyyy")]
        for day in days
        for when in [datetime(2024, 1 + day // 10, 1 + day % 10)]
    ]
    save(workbook(data=[["id", "text", "label", "Sent"], *rows, [-1, "Undated", "a"]]), "train.csv")
    write_params("split.time_column=sent")
    run_stages(last="split")
    ids = [sorted(map(int, read_labels(Paths(), own)["id"])) for own in ("train", "dev", "test")]
    assert ids == [[*range(-1, 64)], [*range(64, 80)], [*range(80, 100)]]
    assert read_json(Paths().task)["classes"] == ["a", "b"]
