"""spaCy's own training files."""

from pathlib import Path

from seqcnn.pipeline.corpus.readers.damage import ANY, guarded, reporting_damage
from seqcnn.pipeline.corpus.readers.streams import first_bytes
from seqcnn.pipeline.corpus.readers.table import Table


def read_doc_bin(path: Path) -> Table:
    from spacy.tokens import DocBin  # spaCy takes seconds to import.
    from spacy.vocab import Vocab

    with reporting_damage(path, ANY):
        documents = DocBin().from_bytes(first_bytes(path, -1)).get_docs(Vocab())
    rows = enumerate(({"text": own.text, "cats": own.cats} for own in documents), 1)
    return Table(str(path), ["text", "cats"], guarded(path, rows, ANY), "document")
