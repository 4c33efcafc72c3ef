"""The sentence encoders and their vectors for the texts, if params.yaml names any."""

from seqcnn.model.files import write_json
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    params, paths = job.params, job.paths
    folder = job.folder(paths.encoders)
    write_json(sources := folder / paths.encoder_sources.name, [])  # DVC keeps no empty folder.
    if not params.needs_encoders:
        return
    # These take seconds to import.
    from seqcnn.model.compute.devices import use_threads
    from seqcnn.model.text.vocabulary import Vocabulary
    from seqcnn.pipeline.encoders.budget import Budget
    from seqcnn.pipeline.encoders.encodings import Encodings
    from seqcnn.pipeline.encoders.hub import fetch
    from seqcnn.pipeline.encoders.packing import pack
    from seqcnn.pipeline.words.private_shapes import shapes_for
    from seqcnn.pipeline.words.splits import read_batches

    use_threads(params.runtime.workers)
    settings, shapes = params.pretrained, shapes_for(params.segment)
    snapshots = list(map(fetch, settings.models))
    write_json(sources, [{"name": own.name, "licence": own.licence} for own in snapshots])
    encoders = [pack(own, settings.max_tokens, shapes) for own in snapshots]
    encodings, parts = Encodings.of(encoders, params), read_batches(paths, Vocabulary([], False))
    encodings.encode(parts, Budget(settings.minutes), job.checkpoints)
    encodings.save(folder, parts)
