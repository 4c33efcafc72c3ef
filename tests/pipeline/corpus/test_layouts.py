"""Where a file or a folder keeps its texts and labels, and how it writes its cells."""

import io
import json
import zipfile
from datetime import date, datetime
from pathlib import Path

import pyarrow as pa
import pytest
from saved_files import (
    delimited,
    json_lines,
    objects,
    parquet,
    save,
    understand,
    with_class_names,
    workbook,
)

from seqcnn import InputError
from seqcnn.commands import init
from seqcnn.pipeline.corpus.readers.cell_formats import shown

pytestmark = pytest.mark.usefixtures("here")
ROWS = [
    (f"{words} number {n}", label)
    for n in range(12)
    for words, label in [("See you at six, niño", "ham"), ("You won a prize", "spam")]
]


def test_a_divided_folder_gives_every_class_and_file_to_its_split():
    names = "train/pos/a train/neg/b train/mixed/c train/mixed/1_7 test/pos/d"
    for name in names.split():
        save(f"The text of {name}", f"films/{name}.txt")
    found = understand(name="films")
    assert [label for _, label in found.rows] == ["mixed", "mixed", "neg", "pos"]
    assert found.corpus.files == {"train": "films", "test": "films"}
    assert "1 files belong to test" in found.said


def test_a_hub_s_folder_of_shards_is_divided_by_their_names():
    save("# A data set", "set/README.md")
    for name, rows in {"train-0": ROWS[:9], "train-1": ROWS[9:], "validation-0": ROWS[:2]}.items():
        save(parquet(pa.Table.from_pylist(objects(rows))), f"set/data/{name}.parquet")
    found = understand(name="set")
    assert (found.rows, set(found.corpus.files)) == (ROWS, {"train", "dev"})


def test_a_folder_s_fewer_kinds_are_read_or_listed():
    for number, (text, label) in enumerate(ROWS):
        save(text, f"mail/{label}/{number:02}.{'md' if number < 3 else 'txt'}")
    save(delimited(ROWS), "mail/ham/index.csv")
    found = understand(name="mail")
    assert sorted(found.rows) == sorted(ROWS)
    assert "1 files were not read, being unlike the documents beside them: ham/index" in found.said


def test_control_characters_are_text_and_a_picture_is_listed():
    mails = {"a/1": "Hi\x01\x02\x0c", "a/2": "\x1b[31mFull\x1b[0m", "b/3": "Bye\x00\x07 now"}
    for name, text in mails.items():
        save(text, f"mail/{name}")
    save(b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "mail/b/logo.png")
    found = understand(name="mail")
    assert [text for text, _ in found.rows] == list(mails.values())
    assert "1 dropped, not text in a known encoding: file b/logo.png" in found.said


@pytest.mark.parametrize("name", ["part-0.snappy.parquet", "000000_0", "part-0.csv"])
def test_a_partition_is_a_column_and_a_marker_is_no_data(name):
    for folder, label in {"a%2Fb": "a/b", "c": "c", "__HIVE_DEFAULT_PARTITION__": None}.items():
        texts = [f"A text about {label}", f"And another, on {label}"]
        rows = delimited(zip(texts, strict=True), ["text"])
        content = rows if name.endswith("csv") else parquet(pa.table({"text": texts}))
        save(content, f"out/year=2024/label={folder}/{name}")
    for marker in ("_SUCCESS", "._SUCCESS.crc", "_metadata", "_temporary/0/part-1.parquet"):
        save("", f"out/{marker}")
    found = understand(name="out")
    assert [label for _, label in found.rows] == ["a/b", "a/b", "c", "c"]
    assert len(found.unlabeled) == 2
    assert "not read" not in found.said


@pytest.mark.parametrize("rows", [ROWS, ROWS[:2] * 40, sorted(ROWS, key=lambda row: row[1])])
def test_every_row_of_a_file_with_no_header_is_kept(rows):
    found = understand("".join(f"{label}\t{text}\n" for text, label in rows))
    assert found.rows == rows
    assert (found.corpus.header, found.corpus.text_column) == (False, "2")


def test_init_finds_numbered_columns_among_several():
    news = [(3 + n % 2, f"A title for {n}", text) for n, (text, _) in enumerate(ROWS)]
    found = understand(delimited(news, None, quoting=1))
    assert found.rows == [(f"{title}\n\n{body}", str(label)) for label, title, body in news]

    when = "Mon Apr 06 22:19:45 PDT 2009"
    posts = [(n // 2500 * 4, n, when, "NONE", f"u{n % 900}", ROWS[n % 24][0]) for n in range(5000)]
    corpus = understand(delimited(posts, None, quoting=1)).corpus
    assert (corpus.label_column, corpus.text_column) == ("1", "6")


def test_a_number_also_names_a_column_under_a_header():
    content = delimited(ROWS, ["What did the message say?", "Kind"])
    assert understand(content).rows == ROWS
    assert understand(content, text_column=1, label_column=2).rows == ROWS


def test_a_first_row_that_may_be_either_needs_the_setting():
    rows = [(f"A long text about topic {n}", f"topic_{n // 2}") for n in range(1, 12)]
    with pytest.raises(InputError, match=r"header or a document\. Set corpus\.header"):
        understand(content := delimited([*rows, ("Yet more", "other")], None))
    assert understand(content, header=False).rows[:-1] == rows


@pytest.mark.parametrize("text", ["El niño pidió más", "It’s fine", "房间很干净"])
def test_a_character_cut_in_half_is_refused_with_its_line(text):
    whole = delimited([(f"{text} {n}", "ab"[n % 2]) for n in range(30)]).encode()
    with pytest.raises(InputError, match="line 32, is not utf-8"):
        understand(whole + b"cut \xe2\x80,a\r\n")


def test_a_blind_guess_of_the_encoding_is_refused():
    content = "text,label\nżle,x\nok,y\n".encode("cp1250")
    with pytest.raises(InputError, match=r"line 2, .*corpus\.encoding"):
        understand(content)


@pytest.mark.parametrize("quoting", [0, 1])
def test_joined_files_repeat_their_header(quoting):
    swapped = [row[::-1] for row in ROWS[16:]]
    files = (ROWS[:8], ["text", "label"]), (ROWS[8:16], ["Text", "LABEL"])
    parts = [delimited(*own, quoting=quoting) for own in (*files, (swapped, ["label", "text"]))]
    found = understand("".join(f"\ufeff{part}" for part in parts))
    assert found.rows == ROWS
    assert "2 dropped, repeated header: line 10, 19" in found.said


def test_a_text_that_spills_into_nameless_columns_is_joined():
    lines = [f'{label},"{text}",,,\n' for text, label in ROWS]
    found = understand("".join(["v1,v2,,,\n", *lines, "ham,Well, yes, I do,\n"]))
    assert found.rows == [*ROWS, ("Well, yes, I do", "ham")]
    assert "1 texts ran over into nameless columns, and were joined: 26" in found.said
    with pytest.raises(InputError, match="line 3, has 3 cells"):
        understand("text,label,\na,x,\nWell, yes,y\n")


def test_standard_csv_is_read_by_the_standard_unless_a_quote_swallows_a_row():
    rows = [("Dear Sir, hello\nI write, alas", "x"), ("Fine", "y")]
    indexed = [(n, *row) for n, row in enumerate(rows)]
    assert understand(delimited(indexed, ["", "text", "label"])).rows == rows
    with pytest.raises(InputError, match="opens in line 2 and closes in line 3"):
        understand('text,label\n"One,x\ntwo",y\nthree,x\n')


@pytest.mark.parametrize("late", [0, 150])
@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("'Well, it''s \"so\"',ham", 'Well, it\'s "so"'),
        (r"'Well, it\'s so','ham'", "Well, it's so"),
        (r'"Say \"hi\", C:\temp",ham', r'Say "hi", C:\temp'),
        (r'"Say \"hi\"","ham"', 'Say "hi"'),
    ],
)
def test_other_ways_of_quoting_give_the_rows_as_typed(line, text, late):
    plain = [(f"Text {n}", "spam") for n in range(late + 1)]
    assert understand(f"{delimited(plain)}{line}\r\n").rows == [*plain, (text, "ham")]


def test_an_apostrophe_that_starts_a_text_is_no_quote():
    rows = [("'Tis the season", "a"), ("'=1+1", "b"), ("For the dogs'", "a"), ("'Jaws'", "b")]
    assert understand(delimited(rows)).rows == rows


def test_lines_that_start_with_their_label_are_read_by_the_setting_that_is_named():
    content = "".join(f"{label} {text}\n" for text, label in ROWS)
    with pytest.raises(InputError, match=r"set corpus\.label_first to true"):
        understand(content)
    assert understand(content, label_first=True).rows == ROWS


def test_fasttext_s_labels_may_have_commas_between_them():
    content = "__label__a, __label__b one, two\n__label__a , three\n__label__b,__label__c four\n"
    assert understand(content).rows == [("one, two", "a+b"), ("three", "a"), ("four", "b+c")]


@pytest.mark.parametrize("write", [json_lines, lambda rows: parquet(pa.Table.from_pylist(rows))])
def test_a_dotted_path_names_a_nested_field(write):
    rows = [{"post": {"body": t}, "votes": [{"tag": own}, {"tag": "all"}]} for t, own in ROWS]
    assert understand(write(rows), label_column="Votes.0.tag").rows == ROWS
    assert understand(write(rows), label_column="votes.tag").rows[0][1] == "all+ham"
    with pytest.raises(InputError, match=r'no column "votes\.name" .*post\.body, votes\.tag'):
        understand(write(rows), label_column="votes.name")


def test_a_label_may_first_appear_late_in_json():
    rows = [{"text": f"Not yet read {n}"} for n in range(1500)] + objects(ROWS)
    assert understand(json_lines(rows)).rows == ROWS


def test_nanoseconds_in_another_column_do_no_harm():
    table = pa.Table.from_pylist(objects(ROWS))
    times = pa.array([1_700_000_000_123_456_789] * len(ROWS), pa.timestamp("ns"))
    nested = pa.StructArray.from_arrays([times], ["at"])
    assert (
        understand(parquet(table.append_column("at", times).append_column("in", nested))).rows
        == ROWS
    )


def test_datasets_class_names_are_read_from_parquet_and_from_a_saved_folder():
    texts, numbers = [text for text, _ in ROWS], [n % 2 for n in range(len(ROWS))]
    table = pa.table({"text": [*texts, "Unseen"], "kind": [*numbers, -1], "label_id": [0] * 25})
    table = with_class_names(table, ["ham", "spam"], "kind")
    save("{}", "saved/dataset_info.json")
    save("{}", "saved/state.json")
    with pa.ipc.new_stream("saved/data-00000-of-00001.arrow", table.schema) as file:
        file.write_table(table)
    for found in (understand(parquet(table)), understand(name="saved")):
        assert (found.rows, found.unlabeled) == (ROWS, ["Unseen"])


def test_a_workbook_s_cells_are_read_as_its_sheet_shows_them():
    day = (date(2024, 3, 1), "mm-dd-yy")
    rows = [["One", (1, "0000")], ["Two", day], ["Three", "#N/A"], ["=A2&A3", "x"]]
    found = understand(workbook(data=[["text", "label"], *rows]))
    assert (found.rows, found.unlabeled) == ([("One", "0001"), ("Two", "2024-03-01")], ["Three"])
    assert "1 cells hold the error #N/A, and were read as empty: B4" in found.said
    assert "1 cells hold a formula with no stored value, and were read as empty: A5" in found.said


@pytest.mark.parametrize(
    ("value", "style", "text"),
    [
        (1.1, "0.00", "1.10"),
        (2.5, "0", "3"),
        (0.25, "0%", "25%"),
        (-1234.5, "#,##0.00;[Red]-#,##0.00", "-1,234.50"),
        (7, '"T-"000', "T-007"),
        (12345.0, "0.00E+00", "12345"),
        (5, "@", "5"),
        (datetime(2024, 3, 1), "d mmm yyyy", "1 Mar 2024"),
        (datetime(2024, 3, 1), "mm/dd/yyyy;@", "03/01/2024"),
        (datetime(2024, 3, 1, 14, 5), "[$-409]yyyy\\-mm\\-dd h:mm AM/PM", "2024-03-01 2:05 PM"),
    ],
)
def test_a_cell_s_format_is_applied(value, style, text):
    assert shown(value, style) == text


def rewritten(book, replacements):
    with (
        zipfile.ZipFile(io.BytesIO(book)) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            content = old.read(name).decode()
            for before, after in replacements.items():
                content = content.replace(before, after)
            new.writestr(name, content)
    assert file.getvalue() != book
    return file.getvalue()


def test_a_formula_gives_its_stored_value():
    book = workbook(data=[["text", "label"], ["One", "=1+1"], ["Two", 3], ["Three", "=1+1"]])
    stored = rewritten(book, {"<v />": "<v>2</v>", "<v></v>": "<v>2</v>"})
    assert understand(stored).rows == [("One", "2"), ("Two", "3"), ("Three", "2")]


def test_strict_open_xml_is_read():
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    replacements = {
        f"{usual}spreadsheetml/2006/main": f"{strict}spreadsheetml/main",
        f"{usual}officeDocument/2006/relationships": f"{strict}officeDocument/relationships",
        "<workbook ": '<workbook conformance="strict" ',
    }
    book = workbook(data=[["text", "label"], *ROWS])
    assert understand(rewritten(book, replacements)).rows == ROWS


def test_init_shows_three_rows_as_it_read_them(caplog):
    caplog.set_level("INFO")
    rows = [("First\x1b[2J one", "a"), ("Second", "a"), ("Third", ""), ("Fourth " * 30, "b")]
    sources = {"train": [save(json.dumps(objects(rows)))], "dev": [], "test": [], "unlabeled": []}
    init.plan(Path(), "offline", sources, [], [], {}, [])
    assert caplog.messages[-3:] == [
        "  item 1: [a] First [2J one",
        "  item 3: [no label] Third",
        f"  item 4: [b] {'Fourth ' * 9}Four...",
    ]
