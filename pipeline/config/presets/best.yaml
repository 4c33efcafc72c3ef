# Meant for a corpus with unlabelled text, and with a second channel from `--vectors`.
train:
  epochs: 5
  self_training: 1
