# Section 5.1.2 of the paper. Where it is silent, its authors' code gives the value.
corpus:
  files:
    train: data/aclImdb_v1.tar.gz
    test: data/aclImdb_v1.tar.gz
    unlabeled: data/aclImdb_v1.tar.gz
  downloads:
    data/aclImdb_v1.tar.gz: https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz
split: {dev: 0.2, max_dev: 5000}
pretrained: {models: []}
glove: {dim: 300, window: 10, min_count: 5, x_max: 10, epochs: 20}
channels:
  corpus: {source: glove, trainable: true, norm: 1, whiten: null}
padding: {sentences: 50, words: 50}
model:
  blend: false
  vector_dropout: 0
  ngrams: [2, 3, 4, 5, 7]
  feature_maps: 96
  filter_penalty: 1e-5
  gru_size: 64
  mean_state: false
  document_max: false
  maxout_units: 64
  maxout_pieces: 16
  pooled_dropout: 0.1
  gru_dropout: 0.7
  maxout_dropout: 0.5
  cut_predictions: true
train:
  epochs: 12
  min_epoch_steps: 1
  patience: 30
  monitor: error
  batch_size: 32
  optimizer: rmsprop
  learning_rate: 1e-3
  vector_learning_rate: 1e-3
  schedule: constant
  weight_decay: 0
  word_dropout: 0
  adversarial: 0
  refit: false
