# Nothing is downloaded, and all is learnt from the corpus.
pretrained: {models: []}
