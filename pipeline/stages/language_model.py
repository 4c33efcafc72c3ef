"""The language model, where it is enabled, with its perplexity on dev and its word vectors."""

from seqcnn.model.files import write_json
from seqcnn.pipeline.workspace.job import Job


def run(job: Job) -> None:
    folder, perplexity = job.folder(job.paths.language_model), dict[str, float]()
    if job.params.language_model.enabled:  # Only then is it worth importing torch.
        from seqcnn.pipeline.fitting.language_model import learn_language_model
        from seqcnn.pipeline.words.vectors import WordVectors

        model, perplexity = learn_language_model(job.paths, job.params)
        model.save(folder)
        vectors = WordVectors(model.tokenizer.vocabulary.words, model.word_vectors())
        vectors.save(folder / job.paths.language_model_vectors.name)
    write_json(folder / "perplexity.json", perplexity)
