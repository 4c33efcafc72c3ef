"""Times glove-python-binary, under its own Python 3.8, on a file with a document on each line."""

import json
import os
import sys
import time
from pathlib import Path

from glove import Corpus, Glove

documents = [line.split() for line in Path(sys.argv[1]).read_text("utf-8").splitlines()]
start = time.perf_counter()
corpus = Corpus()
corpus.fit(documents, window=10)
counted = time.perf_counter()
Glove(no_components=300, max_count=10).fit(corpus.matrix, epochs=1, no_threads=os.cpu_count())
print(json.dumps({"counting": counted - start, "epoch": time.perf_counter() - counted}))
