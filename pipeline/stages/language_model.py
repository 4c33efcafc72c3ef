"""The language model, where it is enabled, with its perplexity on dev and its word vectors."""

from seqcnn.model.files import write_json
from seqcnn.pipeline import paths
from seqcnn.pipeline.outputs import Outputs
from seqcnn.pipeline.params import Params


def run(params: Params, outputs: Outputs) -> None:
    folder, perplexity = outputs.folder(paths.LANGUAGE_MODEL), {}
    if params.language_model.enabled:
        from seqcnn.pipeline.language_modelling import learn_in_workspace  # It needs torch.

        learnt = learn_in_workspace(params)
        learnt.model.save(folder)
        learnt.vectors.save(folder / paths.LANGUAGE_MODEL_VECTORS.name)
        perplexity = learnt.perplexity
    write_json(folder / "perplexity.json", perplexity)
