"""One of `corpus.files` becomes checked documents, with an account of every row."""

from pathlib import Path

from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.pipeline.config.params import split_of
from seqcnn.pipeline.corpus.account import describe
from seqcnn.pipeline.corpus.ingestion import DOCUMENTS, SHEET, ingest
from seqcnn.pipeline.corpus.sheets import kind_of_sheet, settings_of_sheet
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    corpus, key = job.params.corpus, job.stage.key or "train"
    folder = job.folder(job.paths.ingested / key)
    source, split = Path(corpus.files[key]), split_of(key)
    if sheet := key.startswith("train_") and kind_of_sheet(source):
        split, corpus = SHEET, settings_of_sheet(corpus)
    account = ingest(source, split, corpus, folder / DOCUMENTS, job.params.time_column)
    write_json(folder / "account.json", account | {"sheet": sheet or None})
    log.info("\n".join(describe(account)))
