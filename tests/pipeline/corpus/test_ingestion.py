"""Files as people really save them, from bytes to checked documents."""

import csv
import io
import json
import random
import tarfile
import zipfile
from compression import gzip, zstd
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fuzzing import damaged
from saved_files import delimited, objects, parquet, save, workbook

from seqcnn import InputError
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus import records
from seqcnn.pipeline.corpus.account import describe
from seqcnn.pipeline.corpus.ingestion import ingest

pytestmark = pytest.mark.usefixtures("here")
ROWS = [("Not bad, really; ¡olé!", "01"), ('A 27" screen | fine', "1"), ("El niño pidió más", "NA")]


def read(content=None, name="corpus", split="train", **settings):
    """The (text, labels) of each document, and the account."""
    if content is not None:
        save(content, name)
    corpus = Corpus(files={"train": name}, **settings)
    account = ingest(Path(name), split, corpus, Path("out.parquet"))
    assert account["read"] == account["kept"] + sum(account["dropped"].values())
    return [
        (r["text"], "+".join(r["labels"])) for r in pq.read_table("out.parquet").to_pylist()
    ], account


def rows_of(*arguments, **settings):
    return read(*arguments, **settings)[0]


FORMATS = {
    "csv": delimited,
    "tsv": lambda rows: delimited(rows, delimiter="\t"),
    "json lines": lambda rows: "\n".join(map(json.dumps, objects(rows))),
    "json array": lambda rows: json.dumps(objects(rows), indent=2, ensure_ascii=False),
    "parquet": lambda rows: parquet(pa.Table.from_pylist(objects(rows))),
    "xlsx": lambda rows: workbook(data=[["Reviews", 2024], [], [" Text", "LABEL"], *rows]),
    "fasttext": lambda rows: "".join(f"__label__{label} {text}\n" for text, label in rows),
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress, zstd.compress])
@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_documents(kind, pack):
    content = FORMATS[kind](ROWS)
    content = content.encode() if isinstance(content, str) else content
    assert rows_of(pack(content), "data[1] $x") == ROWS


def test_a_folder_for_each_class_or_of_several_tables():
    for number, (text, label) in enumerate(ROWS):
        for path, content in {
            f"classes/{label}/a.txt": text,
            f"tables/{number}.csv": delimited([(text, label)]),
        }.items():
            Path(path).parent.mkdir(parents=True, exist_ok=True)
            Path(path).write_text(content, "utf-8")
    Path("classes/.DS_Store").write_bytes(b"\0\1")
    assert rows_of(name="classes") == rows_of(name="tables") == ROWS


@pytest.mark.parametrize("source", ["aclImdb", "aclImdb_v1.tar.gz"])
def test_imdb_as_a_folder_or_an_archive(source):
    names = "train/pos/0_9 train/neg/0_1 train/unsup/0_0 test/pos/1_8 test/neg/1_2 train/urls_pos"
    for name in names.split():
        Path("aclImdb", name).parent.mkdir(parents=True, exist_ok=True)
        Path("aclImdb", f"{name}.txt").write_text(name)
    with tarfile.open("aclImdb_v1.tar.gz", "w:gz") as archive:
        archive.add("aclImdb")
    assert rows_of(name=source) == [("train/neg/0_1", "neg"), ("train/pos/0_9", "pos")]
    assert rows_of(name=source, split="test") == [("test/neg/1_2", "neg"), ("test/pos/1_8", "pos")]
    assert rows_of(name=source, split="unlabeled") == [("train/unsup/0_0", "")]


def random_rows(rng):
    pieces = [
        "good",
        "más",
        "el niño",
        "también",
        "¿qué?",
        "señor",
        " ",
        " ",
        " ",
        ",",
        ";",
        "|",
        "\t",
        '"',
        "'",
        "\n",
        "*",
        "\\",
    ]
    labels = ["01", "1", "1.10", "1.1", "NA", "None", "null", "very good", "a/b"]
    return [
        (f"Año {n} " + "".join(rng.choices(pieces, k=rng.randint(1, 25))), rng.choice(labels))
        for n in range(rng.randint(8, 18))
    ]


@pytest.mark.parametrize("seed", range(120))
def test_random_rows_come_back_from_any_dialect(seed):
    rng = random.Random(seed)
    rows, end, separator = random_rows(rng), rng.choice(["\n", "\r\n", "\r"]), rng.choice(",;\t|")
    header = rng.choice([("text", "label"), (" Text", "LABEL ")])
    dialect = {"delimiter": separator, "quoting": rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])}
    above = rng.choice(["", f"sep={separator}{end}", f'Reviews, "May{end}{separator}{end}{end}'])
    lines = [delimited([], row, **dialect).removesuffix("\r\n") for row in (header, *rows)]
    text = above + "".join(
        line + end + rng.choice(["", "", end, separator + end]) for line in lines
    )
    assert rows_of(text.encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))) == rows


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("kind", ["json lines", "json array", "parquet", "xlsx"])
def test_random_rows_come_back_from_any_format(kind, seed):
    rows = random_rows(random.Random(seed))
    assert rows_of(FORMATS[kind](rows)) == rows


def with_a_damaged_part(book, rng):
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(book)) as whole, zipfile.ZipFile(file, "w") as copy:
        chosen = rng.choice(whole.namelist())
        for name in whole.namelist():
            copy.writestr(
                name, damaged(whole.read(name), rng) if name == chosen else whole.read(name)
            )
    return file.getvalue()


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("kind", FORMATS)
def test_random_damage_is_refused_or_accounted_for_and_a_checksum_lets_none_by(kind, seed):
    rng = random.Random(seed)
    content = FORMATS[kind](random_rows(rng))
    if isinstance(content, str):
        content = content.encode(rng.choice(["utf-8", "utf-16", "cp1252"]))
    whole = rows_of(content, quoting="standard")
    checked = {zstd.CompressionParameter.checksum_flag: True}
    for packed in (gzip.compress(content, mtime=0), zstd.compress(content, options=checked)):
        with suppress(InputError):
            assert rows_of(damaged(packed, rng), quoting="standard") == whole
    for _ in range(5):
        with suppress(InputError):
            assert rows_of(damaged(content, rng)) == whole or kind not in ("xlsx", "parquet")
        with suppress(InputError):
            read(with_a_damaged_part(content, rng) if kind == "xlsx" else damaged(content, rng))


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('text,label\na 27" screen,x\nb,y\na 32" one,x\n', ['a 27" screen', "b", 'a 32" one']),
        ('text\tlabel\n"Jaws" is good\tx\n"Never closed\ty\n', ['"Jaws" is good', '"Never closed']),
        ('text,label\n"Jaws" is good,x\nb,y\n', ['"Jaws" is good', "b"]),
        ("text,label\n*a; b; c*,x\n*d| e| f*,y\n", ["*a; b; c*", "*d| e| f*"]),
        ("text,label,,\na,x,,\ntext,label,,\nb,y\n", ["a", "b"]),
        ('{"text": "x \\ud83d", "label": 1.10}\n\n{"text": 7, "label": true}', ["x \ufffd", "7"]),
    ],
)
def test_rows_are_read_as_typed(content, texts):
    assert [text for text, _ in rows_of(content)] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('text,label\na,x\n"never closed,y\nb,x\n', "line 3, has a quote that does not close"),
        ('text,label\n"open,x\n"b, c",y\n', "line 2, has a quote that does not close"),
        ('text\tlabel\n"One\tx\ntwo\ty\nthree"\tx\n', "opens in line 2 and closes in line 4"),
        ("text,label\na,x\nwell, yes,y\n", "line 3, has 3 cells, but the table has 2"),
        (
            "Title\nReview;Stars\nfine;5\n",
            r'no column "text" \(it has: Review, Stars\)\. Set corpus',
        ),
        ("text,label,label\na,x,y\n", 'several columns named "label"'),
        ("text,label\n", "no usable rows"),
        ("", "is empty"),
        ('{"text": "a", "label": "x"}\n{"text": "b", \n', "line 2, is not JSON"),
        ('{"text": "a", "label": "x"}\n[1]\n', "line 2, is not an object"),
        (delimited([("a", n) for n in range(50)]), '"label" .* looks like an id or free text'),
        (FORMATS["parquet"](ROWS)[:-20], "damaged or cut short"),
        (FORMATS["xlsx"](ROWS)[:-50], "damaged or cut short"),
        (gzip.compress(delimited(ROWS * 99).encode())[:-12], "damaged or cut short"),
        (zstd.compress(delimited(ROWS * 99).encode())[:-12], "damaged or cut short"),
        (zstd.compress(b"")[:4] + b"\xff" * 20, "damaged or cut short"),
        (b"\xd0\xcf\x11\xe0 and so on", "Save it as xlsx"),
        (workbook(a=[["text", "label"]], b=[["text", "label"]]), r"corpus\.sheet"),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_the_cause(content, message):
    with pytest.raises(InputError, match=f"^corpus.*{message}"):
        read(content)


def test_the_user_settles_what_a_file_leaves_open():
    unclear = 'text\tlabel\n"One\tx\ntwo"\ty\n'
    assert rows_of(unclear, quoting="none") == [('"One', "x"), ('two"', "y")]
    assert rows_of(unclear, quoting="standard") == [("One\tx\ntwo", "y")]
    sheets = workbook(
        a=[["text", "label"], ["one", 1]], b=[["text", "label"], [2, 2.0], ["x", "y"]]
    )
    assert rows_of(sheets, sheet="B") == [("2", "2"), ("x", "y")]
    assert rows_of("text,label\nż,x\n".encode("cp1250"), encoding="cp1250") == [("ż", "x")]
    with pytest.raises(InputError, match="line 3, is not utf-8"):
        read(b"text,label\na,x\nni\xf1o,y\n", encoding="utf-8")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_the_first_accent_and_quoted_line_breaks_can_come_late(encoding):
    rows = [("two\nlines of plain text " * 5, "x")] * 12_000 + [("El niño pidió más", "y")]
    assert rows_of(delimited(rows).encode(encoding)) == rows


def test_a_long_document_is_read_whole_up_to_the_limit(monkeypatch):
    rows = [("a", "x"), ("word " * 600_000, "y")]
    assert rows_of(FORMATS["json lines"](rows)) == rows_of(delimited(rows)) == rows
    monkeypatch.setattr(records, "MAX_CHARACTERS", 1000)
    with pytest.raises(InputError, match="line 3, has a text of 3,000,000 characters"):
        read(delimited(rows))


def test_the_account_has_every_row():
    rows = [
        ("a", "pos"),
        ("", "pos"),
        ("b", ""),
        ("", ""),
        ("c", "Pos"),
        ("d", "pos "),
        (" A", "neg"),
        ("e", "?"),
    ]
    _, account = read(delimited(rows), labels={"?": None})
    assert account["dropped_at"] == {
        "no text": [3],
        "blank row": [5],
        "left out by corpus.labels": [9],
    }
    assert account["classes"] == {"pos": 3, "neg": 1}
    assert account["conflicts"] == [["2", "8"]]
    assert '  the label "Pos" counts as "pos"' in describe(account)
    assert read('{"text": "x \\ud83d", "label": "y"}')[1]["mended"] == 1


def test_labels_are_renamed_merged_and_left_out():
    rows = [("t", label) for label in ("1", "2.5", "3", "4", "10", "Great", "other")]
    labels = {"<3": "bad", "3": None, ">=4": "good", "great": "good", "*": "rest"}
    assert [
        label for _, label in rows_of(delimited(rows), labels=labels)
    ] == "bad bad good good good rest".split()


def test_several_labels_come_as_lists_or_as_separated_text():
    expected = [("one", "a+b"), ("two", "")]
    assert rows_of(FORMATS["json lines"]([("one", ["a", "b"]), ("two", [])])) == expected
    assert rows_of(delimited([("one", ["a", "b"]), ("two", [])])) == expected
    assert rows_of(delimited([("one", "a;b;"), ("two", "")]), label_separator=";") == expected


def test_text_columns_are_joined_as_paragraphs():
    content = "title,body,label\nHead,Text,x\n,Alone,y\n"
    assert rows_of(content, text_column=("title", "body")) == [
        ("Head\n\nText", "x"),
        ("Alone", "y"),
    ]


def test_unlabelled_text_needs_no_table():
    expected = [("One, two", ""), ('"Three', "")]
    assert rows_of('One, two\n\n"Three\n', "pool.txt", "unlabeled") == expected
    assert rows_of('text\nOne, two\n"""Three"\n', "pool.csv", "unlabeled") == expected
