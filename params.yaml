# Your documents, and how to read them.
corpus:
  # Paths for train, and if you have them dev, test and unlabeled (or train_2 and so on).
  files:
    train: "data/demo.parquet"
  # For a path above, the URL to fetch it from if missing.
  downloads:
    "data/demo.parquet": demo
  # The text, or a list of columns to join.
  text_column: text
  # The class. A column of lists gives several to a text.
  label_column: label
  # Names each row; null takes "id" if there is one.
  id_column: null
  # Rows that share this value, such as a product, stay on one side of a split.
  group_column: null
  # A spaCy language code, such as es or zh.
  language: en
  # Renames labels, or with null leaves their rows out: {"<=2": bad, "3": null, "*": good}
  labels: {}
  # Splits a cell into several labels, such as ;
  label_separator: null
  # Of text files, such as cp1252; null detects it.
  encoding: null
  # Whether quotes in CSV and TSV enclose cells, or (none) are part of the text.
  quoting: auto
  # Of a workbook; null takes the one that has the columns.
  sheet: null

# Held-out documents.
split:
  # The share of train to hold out if there is no test file.
  test: 0.2
  # The share of the rest to hold out if there is no dev file.
  dev: 0.2
  # The most documents to hold out as dev.
  max_dev: 2500
  # First cut each class of the train file down to the smallest.
  balance: false
  # Seeds both splits.
  seed: 0

# Sentences and tokens.
segment:
  # A trained spaCy pipeline, such as en_core_web_sm; null uses the far faster rules.
  pipeline: null
  # Read addresses, long numbers, URLs and passwords as tokens for their shape.
  mask: true

# Words.
vocabulary:
  # Count Good and good as one word.
  lowercase: true

# Word vectors learnt from the corpus.
glove:
  # The size of a word vector.
  dim: 300
  # Words on each side that count as a word's context.
  window: 10
  # A rarer word gets no vector of its own.
  min_count: 5
  # Only this many of the commonest words get one.
  max_words: 200000
  # Pairs that are counted less often weigh less.
  x_max: 10.0
  # Passes over the pairs.
  epochs: 8
  # AdaGrad's first rate, which falls evenly from epoch to epoch.
  learning_rate: 0.25
  # Seeds the vectors and the order of pairs.
  seed: 0

# A model of the next word.
language_model:
  # True trains it.
  enabled: false
  # Words from which it predicts the next.
  context: 3
  # The size of a word vector.
  dim: 96
  # Of its one hidden layer.
  hidden_units: 192
  # All but this many of the commonest count as one.
  max_words: 10000
  # The best one on dev is kept.
  epochs: 4
  # Of a larger corpus, an epoch samples this many.
  max_epoch_words: 1000000
  # Seeds the weights and the order of words.
  seed: 0

# The word vectors that the network reads, under names you choose.
channels:
  corpus:
    # False freezes the vectors. The unknown word's vector is trained either way.
    trainable: true
    # The length at which vectors are held; null frees it.
    norm: 3.0
    # glove, language_model, a spaCy model, or a text file of word vectors.
    source: glove
    # Take only the source's commonest words.
    max_words: 120000
    # Centre the vectors, and even out their spread from 0 to 1; null does neither.
    whiten: 0.7

# How much of a document training reads.
padding:
  # The sizes below are chosen to cut less than this share of the words.
  max_word_loss: 0.01
  # The most sentences of a document; null chooses.
  sentences: null
  # The most words of a sentence; null chooses.
  words: null

# The linear model over n-grams.
linear:
  # It reads runs of up to this many words.
  longest_ngram: 3
  # Only the commonest are kept.
  max_ngrams: 1000000
  # The support vector machine's C: lower is more regularised.
  c: 1.0
  # Of a larger corpus, it learns from a sample this size.
  max_tokens: 25000000

# The kinds that are neither networks nor linear in n-grams.
classic:
  # The commonest, for trees, topics and drawn lexicons.
  max_words: 10000
  # Of bow_forest.
  trees: 100
  # Of lda.
  topics: 50
  # The size of a paragraph vector.
  paragraph_dim: 100
  # Passes over the text that teach them.
  paragraph_epochs: 6
  # Files with a word on each line. With none, each class gets a lexicon from its texts.
  lexicons: []
  # The most words of such a lexicon.
  lexicon_words: 500
  # One feature is whether a text has any of these.
  negations: ["no"]
  # Another is their count.
  pronouns: ["I", "me", "my", "we", "us", "our", "you", "your"]
  # Of features_hidden.
  hidden_units: 16

# The classifier.
model:
  # Which model; also linear, kim_cnn, nbsvm_bi and others.
  kind: sequential_cnn
  # Filter widths, in words.
  ngrams: [1, 2, 3, 5]
  # Filters of each width.
  feature_maps: 96
  # Weight of the filters' squared norm in the loss.
  filter_penalty: 0.0
  # Units in each direction of the GRU over the sentences.
  gru_size: 64
  # Layers of it, each reading the states of the one below.
  gru_layers: 1
  # Read the sentences backwards as well.
  bidirectional: true
  # Pass on the GRU's mean state beside its last states.
  mean_state: true
  # Times that an attention memory reads the GRU's states.
  memory_hops: 0
  # Pass on each filter's best in the document, past the GRU.
  document_max: true
  # Outputs of the maxout layer.
  maxout_units: 64
  # Linear pieces of each maxout unit.
  maxout_pieces: 4
  # Dropout on the word vectors.
  vector_dropout: 0.25
  # Dropout after max-pooling.
  pooled_dropout: 0.3
  # Dropout after the GRU.
  gru_dropout: 0.3
  # Dropout after the maxout layer.
  maxout_dropout: 0.0
  # Of the feed-forward layer that ends other networks.
  hidden_units: 128
  # What concatenated_vectors, word_gru, word_lstm and transformer read of a text.
  last_words: 256
  # A multiple of its 2 heads.
  transformer_size: 64
  # Each is self-attention, then a feed-forward layer.
  transformer_layers: 2
  # False leaves out the linear model that a network is blended with.
  blend: true
  # Apply the padding sizes when predicting too.
  cut_predictions: false

# How the network learns.
train:
  # The most passes over the training documents.
  epochs: 7
  # An epoch repeats a small corpus, up to 4 times, for this many steps.
  min_epoch_steps: 60
  # Of a large corpus, each epoch samples this many steps.
  max_epoch_steps: 5000
  # Stop after this many epochs with no gain on dev.
  patience: 4
  # The dev figure that picks the best epoch.
  monitor: error
  # Documents in a step.
  batch_size: 32
  # For all but the word vectors.
  optimizer: adamw
  # The optimizer's highest rate.
  learning_rate: 0.002
  # The same for the word vectors; null lowers it as the steps grow in number.
  vector_learning_rate: null
  # linear warms the rates up, then lowers them to zero.
  schedule: linear
  # The optimizer's weight decay.
  weight_decay: 0.1
  # The share of words that a step sees as unknown.
  word_dropout: 0.1
  # Train also on vectors moved this far to raise the loss; 0 halves the time.
  adversarial: 0.15
  # Of the large products. auto is bf16 where the hardware has it.
  precision: auto
  # Seeds the weights, the order of documents and dropout.
  seed: 0
  # Once dev has made its choices, learn again from it too, if it came out of train.
  refit: true
  # With fewer dev documents, choose and calibrate by cross-validation.
  min_dev: 100
  # Rounds of training a new network on the classifier's own labels for unlabelled text.
  self_training: 0

# Other models to train, and to set side by side.
compare:
  # Values of model.kind, such as [nbsvm_bi, kim_cnn].
  kinds: []

# Where work runs. A change here reruns nothing.
runtime:
  # Processes or threads; null uses every core.
  workers: null
  # Where the network trains; auto takes a GPU whose results match the CPU's.
  device: auto
  # A Dask scheduler, such as tcp://host:8786, for segmenting, counting and predict.
  scheduler: null
  # Processes that train the network together, such as one for each GPU.
  ranks: 1
  # Training is saved this often within an epoch.
  checkpoint_seconds: 120.0
