# The encoders teach the network and the linear model, and are not shipped. It needs unlabelled text.
pretrained: {ship: false}
train: {self_training: 1}
channels:
  corpus: {source: glove}
  general: {source: encoder, max_words: 20000}
