"""`seqcnn init`: a workspace, with git, DVC, dvc.yaml and a commented params.yaml."""

from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from seqcnn.model.errors import InputError
from seqcnn.pipeline.config import params_file, presets
from seqcnn.pipeline.config.params import CORPUS_GLOVE, Params
from seqcnn.pipeline.config.params_file import Tree
from seqcnn.pipeline.config.rendering import render
from seqcnn.pipeline.corpus.guessing import guess_corpus
from seqcnn.pipeline.corpus.preview import preview
from seqcnn.pipeline.corpus.readers import splits_in
from seqcnn.pipeline.encoders.choice import choose_encoders, pinned, put_encoders, without_encoders
from seqcnn.pipeline.workspace.commands import DVC, output_of
from seqcnn.pipeline.workspace.upgrading import graph_for

# With a bare `*`, DVC takes data/ itself for ignored, and does not look for .dvc files in it.
_IGNORED = "/data/?*\n!/data/*.dvc\n/output/\n/dvc_plots/\n/.prefect/\n"


def plan(
    folder: Path,
    preset: str,
    sources: Mapping[str, Sequence[str]],
    vectors: Sequence[str],
    encoders: Sequence[str],
    corpus: Tree,
    assignments: Sequence[str],
) -> Params:
    """The params of a new workspace. `sources` has each split's paths or URLs."""
    if present := [name for name in ("params.yaml", "dvc.yaml") if (folder / name).exists()]:
        raise InputError(
            f"{folder / present[0]} exists already. Edit it, or choose another folder."
        )
    tree = presets.read_preset(preset)
    _add_files(tree["corpus"], sources, folder)
    _add_channels(tree["channels"], vectors, folder)
    before = set(tree["corpus"])
    tree["corpus"].update(corpus)
    for assignment in assignments:
        params_file.assign(tree, assignment)
    params = without_encoders(tree)

    texts = []
    if train := next(filter(Path.exists, map(Path, sources["train"][:1])), None):
        tree["corpus"].update(guess_corpus(train, params.corpus, set(tree["corpus"]) - before))
        params = without_encoders(tree)
        texts = preview(train, params.corpus)
    if encoders:
        found = (_seen_from(folder, n) if Path(n).is_dir() else n for n in map(pinned, encoders))
        put_encoders(tree, list(found))
    elif "models" not in tree.get("pretrained", {}):
        put_encoders(tree, choose_encoders(params, texts))
    return params_file.validate(tree)


def create(folder: Path, params: Params) -> None:
    rendered = render(params)
    graph = graph_for(params_file.parse_yaml(rendered, "params.yaml"))
    contents = {"params.yaml": rendered, "dvc.yaml": params_file.write_yaml(graph)}
    folder.mkdir(parents=True, exist_ok=True)
    is_new = not (folder / ".git").exists()
    output_of("git", "init", "--quiet", folder=folder)
    if not (folder / ".dvc").exists():
        output_of(*DVC, "init", "--quiet", folder=folder)
    for phones_home in ("core.analytics", "core.check_update"):
        output_of(*DVC, "config", phones_home, "false", folder=folder)
    for name, content in contents.items():
        (folder / name).write_text(content, "utf-8")
    with (folder / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\n" * bool(ignored.tell()) + _IGNORED)
    if is_new:  # DVC's experiments start from a commit.
        output_of("git", "add", "--force", *contents, ".gitignore", ".dvc/config", folder=folder)
        author = "-c", "user.name=seqcnn", "-c", "user.email=seqcnn@localhost"
        commit = "commit", "--no-gpg-sign", "--no-verify", "--message", "Make a seqcnn workspace"
        output_of("git", *author, *commit, folder=folder)


def _add_files(corpus: Tree, sources: Mapping[str, Sequence[str]], folder: Path) -> None:
    """A train file replaces all of the preset's own files, and may hold other splits too."""
    if train := sources["train"]:
        corpus.update(files={}, downloads={})
        is_imdb = train[0].endswith("aclImdb_v1.tar.gz")  # Its URL cannot be looked into.
        held = {"test", "unlabeled"} if is_imdb else splits_in(Path(train[0]))
        sources = {split: own or train[: split in held] for split, own in sources.items()}
    downloads = corpus.setdefault("downloads", {})
    for split, given in sources.items():
        for number, source in enumerate(given, 1):
            key = split if number == 1 else f"{split}_{number}"
            if source.startswith(("http://", "https://")):
                path = f"data/{key}-{PurePosixPath(urlsplit(source).path).name}"
                path = next((known for known, url in downloads.items() if url == source), path)
                downloads[path] = source
            elif Path(source).exists():
                path = _seen_from(folder, source)
            else:
                flag = f"--{split.replace('_', '-')}"
                raise InputError(f"{source} does not exist. Correct the path after {flag}.")
            corpus["files"][key] = path


def _add_channels(channels: Tree, sources: Sequence[str], folder: Path) -> None:
    """They are held as the corpus's own channel is."""
    own = next(channel for channel in channels.values() if channel["source"] == CORPUS_GLOVE)
    for number, source in enumerate(sources, 1):
        if not (Path(source).exists() or source.isidentifier()):
            raise InputError(f"{source} does not exist. Correct the path after --vectors.")
        located = _seen_from(folder, source) if Path(source).exists() else source
        name = "pretrained" if number == 1 else f"pretrained_{number}"
        channels[name] = {**own, "source": located}


def _seen_from(folder: Path, source: str) -> str:
    """Relative if it is inside the workspace, so that the two can move together."""
    path, root = Path(source).resolve(), folder.resolve()
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
