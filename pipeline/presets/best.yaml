# Meant for a corpus with unlabelled text, and with a second channel from `--vectors`.
corpus:
  files: {train: data/demo.parquet}
  downloads: {data/demo.parquet: demo}
channels:
  corpus: {source: glove}
train:
  epochs: 5
  self_training: 1
