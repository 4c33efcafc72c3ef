"""One of `corpus.files` becomes checked documents, with an account of every row."""

from pathlib import Path

from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.account import describe
from seqcnn.pipeline.console import say
from seqcnn.pipeline.ingestion import ingest
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params, split_of


def run(params: Params, outputs: Outputs, key: str = "train") -> None:
    corpus = params.corpus
    source = Path(corpus.files[key])
    folder = outputs.folder(paths.INGESTED / key)
    account = ingest(source, split_of(key), corpus, folder / "documents.parquet").as_json()
    write_json(folder / "account.json", account)
    say("\n".join(describe(account)))
