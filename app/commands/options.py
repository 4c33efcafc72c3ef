"""The arguments and flags that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

Model = Annotated[Path, Argument(help="A classifier's folder, such as output/classifier.")]
Sources = Annotated[list[str] | None, Option(metavar="FILE", help="A path or URL; repeatable.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Sets a param; may be repeated.")
]
TextColumns = Annotated[list[str] | None, Option(metavar="NAME", help="A text column; repeatable.")]
LabelColumns = Annotated[
    list[str] | None,
    Option(metavar="NAME", help="The column of the class; repeat it for a 0/1 column each."),
]
IdColumn = Annotated[str | None, Option(metavar="NAME", help="The column that names each row.")]
Input = Annotated[Path, Argument(metavar="INPUT", help="A file or folder; - is standard input.")]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A .csv, .tsv, .jsonl, .parquet or .xlsx file.")
]
Lines = Annotated[bool, Option("--lines", help="Each line is a text, with no header.")]
Quoting = Literal["auto", "standard", "backslash", "single", "none"]
Header = Annotated[bool | None, Option(help="Whether the first row names the columns.")]
Json = Annotated[bool, Option("--json", help="Prints JSON.")]
Port = Annotated[int, Option(min=1, max=65535)]
