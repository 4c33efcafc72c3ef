"""A download that does not give the corpus leaves nothing in its place."""

from pathlib import Path

import pytest
from workspaces import serving

from seqcnn import InputError
from seqcnn.pipeline.corpus.downloads import download


@pytest.mark.parametrize(
    ("status", "body", "missing", "message"),
    [
        (403, b"No", 0, "could not be downloaded"),
        (200, b"text,label\nFine,a\n", 50, "could not be downloaded"),
        (200, b"\n<!DOCTYPE html><title>Sign in</title>", 0, "gave a web page"),
        (200, b"", 0, "gave nothing"),
    ],
)
def test_a_failed_download_gets_a_message(here, status, body, missing, message):
    def answer(request):
        request.send_response(status)
        request.send_header("Content-Length", len(body) + missing)
        request.end_headers()
        request.wfile.write(body)

    with serving(answer) as url, pytest.raises(InputError, match=message):
        download(f"{url}/train.csv", Path("train.csv"))
    assert not any(here.iterdir())
