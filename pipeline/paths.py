"""Where the stages put things, from the root of a workspace. dvc.yaml names the same places."""

from pathlib import Path

FINGERPRINTS = Path("data/fingerprints")
INGESTED = Path("data/ingested")
TEXTS = Path("data/texts")
LABELS = Path("data/labels")
ACCOUNT = Path("data/account.txt")
SHARDS = Path("data/shards")
VOCABULARY = Path("data/vocabulary")
VECTORS = Path("data/vectors")
WORD_COUNTS = VOCABULARY / "words.parquet"
GLOVE = VECTORS / "glove.arrow"
DEV_LOGITS = Path("data/dev_logits.safetensors")
CHANNELS = Path("data/channels")
PADDING = Path("data/padding.json")
LANGUAGE_MODEL = Path("data/language_model")
LANGUAGE_MODEL_VECTORS = LANGUAGE_MODEL / "vectors.arrow"
CANDIDATES = Path("data/candidates")
CHECKPOINTS = Path("data/.checkpoints")
SCRATCH = Path("data/.scratch")

CLASSIFIER = Path("output/classifier")
SUSPECTS = Path("output/suspect_labels.csv")
REPORT = Path("output/report.html")
METRICS = Path("output/metrics.json")
COMPARISON = Path("output/comparison.json")
PLOTS = Path("output/plots")
HISTOGRAMS = {size: PLOTS / f"{size}.json" for size in ("sentences", "words")}


def shards(part: str) -> list[Path]:
    return sorted((SHARDS / part).glob("*.parquet"))


def labels(split: str) -> Path:
    return LABELS / f"{split}.parquet"


def texts(part: str) -> Path:
    return TEXTS / f"{part}.parquet"


def word_ids(part: str) -> Path:
    return VOCABULARY / f"{part}.arrow"
