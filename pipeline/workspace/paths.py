"""Where the stages put things. dvc.yaml names the same places."""

from pathlib import Path


class Paths:
    def __init__(self, root: Path = Path()) -> None:
        self.root, data, output = root, root / "data", root / "output"
        self.fingerprints = data / "fingerprints"
        self.ingested = data / "ingested"
        self.texts = data / "texts"
        self.labels = data / "labels"
        self.task = self.labels / "task.json"
        self.account = data / "account.txt"
        self.shards = data / "shards"
        self.vocabulary = data / "vocabulary"
        self.word_counts = self.vocabulary / "words.parquet"
        self.glove = data / "vectors/glove.arrow"
        self.language_model = data / "language_model"
        self.language_model_vectors = self.language_model / "vectors.arrow"
        self.encoders = data / "encoders"
        self.encoder_sources = self.encoders / "sources.json"
        self.channels = data / "channels"
        self.padding = data / "padding.json"
        self.dev_scores = data / "dev_logits.safetensors"
        self.candidates = data / "candidates"
        self.checkpoints = data / ".checkpoints"
        self.scratch = data / ".scratch"

        self.classifier = output / "classifier"
        self.suspects = output / "suspect_labels.csv"
        self.report = output / "report.html"
        self.metrics = output / "metrics.json"
        self.comparison = output / "comparison.json"
        self.plots = output / "plots"
        self.learning_curve = self.plots / "labels.json"
        self.histograms = {size: self.plots / f"{size}.json" for size in ("sentences", "words")}

    def texts_of(self, part: str) -> Path:
        return self.texts / f"{part}.parquet"

    def labels_of(self, split: str) -> Path:
        return self.labels / f"{split}.parquet"

    def word_ids_of(self, part: str) -> Path:
        return self.vocabulary / f"{part}.arrow"
