"""One of `corpus.files` becomes checked documents, with an account of every row."""

from pathlib import Path

from seqcnn.model.files import write_json
from seqcnn.model.log import log
from seqcnn.pipeline.config.params import split_of
from seqcnn.pipeline.corpus.account import describe
from seqcnn.pipeline.corpus.ingestion import DOCUMENTS, ingest
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    corpus, key = job.params.corpus, job.stage.key or "train"
    folder = job.folder(job.paths.ingested / key)
    account = ingest(Path(corpus.files[key]), split_of(key), corpus, folder / DOCUMENTS)
    write_json(folder / "account.json", account)
    log.info("\n".join(describe(account)))
