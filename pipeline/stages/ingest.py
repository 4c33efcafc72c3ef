"""One of `corpus.files` becomes checked documents, with an account of every row."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.pipeline.config.params import split_of
from seqcnn.pipeline.corpus.account import describe
from seqcnn.pipeline.corpus.ingestion import DOCUMENTS, SHEET, ingest
from seqcnn.pipeline.corpus.sheets import kind_of_sheet, settings_of_sheet
from seqcnn.pipeline.workspace.fingerprints import content_digest
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    corpus, key = job.params.corpus, job.stage.key or "train"
    folder = job.folder(job.paths.ingested / key)
    source, split = Path(corpus.files[key]), split_of(key)
    if sheet := key.startswith("train_") and kind_of_sheet(source):
        split, corpus = SHEET, settings_of_sheet(corpus)
    with ThreadPoolExecutor(1) as beside:
        hashed = beside.submit(content_digest, source)
        account = ingest(source, split, corpus, folder / DOCUMENTS, job.params.time_column)
    file = {"name": source.absolute().name, "sha256": hashed.result()}
    write_json(folder / "account.json", account | {"file": file, "sheet": sheet or None})
    log.info("\n".join(describe(account)))
