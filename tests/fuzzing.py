"""Random damage to files. Only an InputError may come of it."""

import re
import shutil

import numpy as np

import seqcnn
from seqcnn.model.files import read_json

_ODD_BYTES = [b"\0", b'"', b"\n", b"\r", b",", b"\xff", b"[", b"{", b"\\", b"-", b"9", b"\xc3"]
_ODD_VALUES = [b"0", b"-1", b"99", b"1e999", b"null", b"true", b'""', b"[]", b"{}", b"NaN"]


def damaged(content, rng):
    """A flipped bit, a cut, a hole, a repeat, a stray byte, or another value in its JSON."""
    start = rng.randrange(len(content))
    end = min(len(content), start + rng.choice([1, 1, 4, 40, 512]))
    values = [match.span() for match in re.finditer(rb'"[^"]*"|[\d.]+|true|false|null', content)]
    first, last = rng.choice(values or [(start, end)])
    return rng.choice(
        [
            content[:start]
            + bytes([content[start] ^ 1 << rng.randrange(8)])
            + content[start + 1 :],
            content[:start],
            content[:start] + content[end:],
            content[:start] + bytes(end - start) + content[end:],
            content[:start] + rng.randbytes(end - start) + content[end:],
            content[:end] + content[start:],
            content[:start] + rng.choice(_ODD_BYTES) + content[start:],
            content[:first] + rng.choice(_ODD_VALUES) + content[last:],
        ]
    )


def fuzz_classifier(original, folder, rng, rounds):
    """Returns how many were refused. One that has checksums must otherwise score as before."""
    whole = seqcnn.load(original)
    words = whole.tokenizer.vocabulary.words
    texts, refused = ["", " ".join(words), *words[:3]], 0
    expected = whole.predict_proba(texts)
    for _ in range(rounds):
        shutil.rmtree(folder, ignore_errors=True)
        path = rng.choice(sorted(shutil.copytree(original, folder).iterdir()))
        path.write_bytes(damaged(path.read_bytes(), rng))
        try:
            classifier = seqcnn.load(folder)
            found = classifier.predict_proba(texts)
        except seqcnn.InputError:
            refused += 1
            continue
        assert len(classifier.predict(texts)) == len(texts)
        assert np.isfinite(found).all()
        if read_json(original / "classifier.json")["format"] > 1:
            np.testing.assert_array_equal(found, expected)
    return refused
