# Section 5.2.2 of the paper, on your own download of the Yelp Open Dataset.
# Where it is silent, the values are those of imdb-paper.
corpus:
  files: {train: data/yelp_academic_dataset_review.json}
  label_column: funny
  id_column: review_id
  labels: {">=3": funny, "0": not funny, "*": null}
split: {balance: true, max_dev: 20000}
pretrained: {models: []}
glove: {dim: 300, window: 10, min_count: 5, x_max: 10, epochs: 20}
channels:
  corpus: {source: glove, trainable: true, norm: 1, whiten: null}
padding: {sentences: 30, words: 30}
model:
  blend: false
  vector_dropout: 0
  ngrams: [1, 2, 3, 4, 5, 6]
  feature_maps: 21
  filter_penalty: 1e-5
  gru_size: 20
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
