"""A first look at a train file, read as ingest will read it."""

from pathlib import Path

from seqcnn.model.log import log
from seqcnn.model.text.normalize import one_line
from seqcnn.pipeline.config.params import Corpus
from seqcnn.pipeline.corpus.account import Account
from seqcnn.pipeline.corpus.ingestion import read_documents

_ROWS_SHOWN, _ROWS_RETURNED = 3, 2000


def preview(path: Path, corpus: Corpus) -> list[str]:
    """Shows a few rows, with different labels if it can. Returns the first texts."""
    account = Account(str(path))
    batch = next(filter(len, read_documents(path, "train", corpus, account)), None)
    rows = batch[:_ROWS_RETURNED].to_pylist() if batch else []
    firsts = {(row["state"], *row["labels"]): n for n, row in reversed(list(enumerate(rows)))}
    chosen = dict.fromkeys([*sorted(firsts.values()), *range(len(rows))])
    for row in (rows[number] for number in sorted(list(chosen)[:_ROWS_SHOWN])):
        labels = row["state"] or " + ".join(row["labels"]) or "no label applies"
        log.info(f"  {account.unit} {row['place']}: [{one_line(labels)}] {one_line(row['text'])}")
    return [row["text"] for row in rows]
