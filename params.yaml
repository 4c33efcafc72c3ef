# docs/params.md of seqcnn has every section. What is left out takes its default.

# Your documents, and how to read them.
corpus:
  files:                        # Paths for train, and if you have them dev, test, unlabeled, out_of_scope, train_2, etc.
    train: "data/demo.parquet"
  downloads:                    # For a path in files, the URL to fetch it from if it is missing.
    "data/demo.parquet": demo
  text_column: text             # The text's column, by name, number or dotted path; or a list of columns to join.
  label_column: label           # The column of the class or classes, or a list of one 0/1 column for each.
  id_column: null               # Names each row; null takes "id" if there is one.
  group_column: null            # Rows that share this value, such as a product, stay on one side of a split.
  language: en                  # A spaCy language code, such as es or zh.
  labels: {}                    # Renames labels, or with null leaves their rows out: {"<=2": bad, "3": null, "*": good}
  label_separator: null         # Splits a cell into several labels, such as ;
  empty_label: auto             # What an empty list of labels means; auto is none only if some text has several.
  merge_rows: false             # Rows with the same text are one, with all of their labels.
  answer_column: null           # Says accept or reject of each label; null takes "answer" if it does that.
  header: null                  # Whether the first row names the columns; null looks.
  label_first: false            # Each line is a label, a space and then the text.
  encoding: null                # The encoding of text files, such as cp1252; null detects it.
  quoting: auto                 # How quotes enclose cells in CSV and TSV; with none they are part of the text.
  sheet: null                   # The sheet of a workbook; null takes the one with the columns.

# Held-out documents.
split:
  test: 0.2                     # The share of train to hold out if there is no test file.
  dev: 0.2                      # The share of the rest to hold out if there is no dev file.
  max_dev: 2500                 # The most documents to hold out as dev.
  balance: false                # First cut each class of the train file down to the smallest.
  seed: 0                       # Seeds the choice of dev and test documents.
  time_column: null             # A column of dates. Test then has the latest rows, and dev those before them.
  date_order: auto              # The order of day, month and year in a date such as 01/02/2024.

# Which answers go to a person.
routing:
  precision: 0.95               # The share that must be right of the answers that need no review.
  max_cost: 0.05                # The most texts in scope, as a share, to set aside with those of no class.

# Other models to train, and to set side by side.
compare:
  kinds: []                     # The values of model.kind to compare, such as [nbsvm_bi, kim_cnn].

# Pretrained sentence encoders.
pretrained:
  models: []                    # Sentence encoders, each a hub name (with @revision) or a folder.
  minutes: 5.0                  # The most time for encoding and fine-tuning, as two cores without bf16 take it.
  max_tokens: 500               # Of a longer text, the encoders read only the start and the end.
  ship: true                    # Put the encoders in the classifier; if false, they only teach.

# The classifier.
model:
  kind: sequential_cnn          # The model, such as sequential_cnn, linear, kim_cnn or nbsvm_bi.
  ngrams: [1, 2, 3, 5]          # The widths of the convolution's filters, in words.
  feature_maps: 96              # The number of filters of each width.
  filter_penalty: 0.0           # Weight of the filters' squared norm in the loss.
  gru_size: 64                  # Units in each direction of the GRU over the sentences.
  gru_layers: 1                 # The number of stacked GRU layers.
  bidirectional: true           # Read the sentences backwards as well.
  mean_state: true              # Pass on the GRU's mean state beside its last states.
  memory_hops: 0                # Times that an attention memory reads the GRU's states.
  document_max: true            # Pass on each filter's best in the document, past the GRU.
  maxout_units: 64              # Outputs of the maxout layer.
  maxout_pieces: 4              # Linear pieces of each maxout unit.
  vector_dropout: 0.25          # Dropout on the word vectors.
  pooled_dropout: 0.3           # Dropout after max-pooling.
  gru_dropout: 0.3              # Dropout after the GRU.
  maxout_dropout: 0.0           # Dropout after the maxout layer.
  hidden_units: 128             # Hidden units of every network but sequential_cnn.
  last_words: 256               # Words that concatenated_vectors, word_gru, word_lstm and transformer read.
  transformer_size: 64          # The width of the transformer, an even number.
  transformer_layers: 2         # The number of the transformer's layers.
  blend: true                   # Blend in the encoders, and with a network the linear model.
  cut_predictions: false        # Apply the padding sizes when predicting too.

# How the classifier learns.
train:
  epochs: 7                     # The most passes over the training documents.
  min_epoch_steps: 60           # An epoch repeats a small corpus, up to 4 times, for this many steps.
  max_epoch_steps: 5000         # An epoch samples a large corpus, for at most this many steps.
  patience: 4                   # Stop after this many epochs with no gain on dev.
  monitor: error                # The dev figure that picks the best epoch.
  batch_size: 32                # Documents in a training step.
  optimizer: adamw              # For the network's weights: adamw or rmsprop.
  learning_rate: 0.002          # The optimizer's highest rate.
  vector_learning_rate: null    # The word vectors' highest rate; null chooses it by the number of steps.
  schedule: linear              # linear warms the rates up, then lowers them to zero.
  weight_decay: 0.1             # The optimizer's weight decay.
  word_dropout: 0.1             # The share of words that a step sees as unknown.
  adversarial: 0.15             # Train also on vectors moved this far to raise the loss; 0 halves the time.
  precision: auto               # The number format of training; auto is bf16 where the hardware has it.
  seed: 0                       # Seeds the weights, the order of documents and dropout.
  refit: true                   # At the end, learn from dev too, if it was held out of train.
  min_dev: 100                  # With fewer dev documents, choose and calibrate by cross-validation.
  self_training: 0              # Rounds of training a new network on the classifier's own labels for unlabelled text.

# Where work runs. A change here reruns nothing.
runtime:
  workers: null                 # The number of processes or threads; null uses every core.
  device: auto                  # Where the network trains; auto takes a GPU whose results match the CPU's.
  scheduler: null               # A Dask scheduler, such as tcp://host:8786, for segmenting, counting and predict.
  ranks: 1                      # Processes that train the network together, such as one for each GPU.
  checkpoint_seconds: 120.0     # Seconds between checkpoints within an epoch.

# Sentences and tokens.
segment:
  pipeline: null                # A trained spaCy pipeline, such as en_core_web_sm; null uses the far faster rules.
  mask: true                    # Read addresses, long numbers, URLs and passwords as tokens for their shape.

# What counts as one word.
vocabulary:
  lowercase: true               # Count Good and good as one word.

# The linear model over n-grams.
linear:
  longest_ngram: 3              # The longest run of words that is a feature.
  max_ngrams: 1000000           # Only this many of the commonest n-grams are kept.
  c: 1.0                        # The support vector machine's C: lower is more regularised.
  max_tokens: 25000000          # A corpus with more words than this is sampled.

# The word vectors that a network reads, under names you choose.
channels:
  corpus:
    trainable: true               # Train the word vectors. That of unknown words is trained either way.
    norm: 3.0                     # The length at which vectors are held; null frees it.
    source: glove                 # glove, language_model, encoder, a spaCy model, or a text file of vectors.
    max_words: 120000             # Take only the source's commonest words.
    whiten: 0.7                   # Centre the vectors, and even out their spread from 0 to 1; null does neither.

# Word vectors learnt from the corpus.
glove:
  dim: 300                      # The size of a word vector.
  window: 10                    # Words on each side that count as a word's context.
  min_count: 5                  # A rarer word gets no vector of its own.
  max_words: 200000             # Only this many of the commonest words get a vector.
  x_max: 10.0                   # A pair of words that is counted less often than this weighs less.
  epochs: 8                     # Passes over the pairs of words.
  learning_rate: 0.25           # AdaGrad's first rate, which falls evenly from epoch to epoch.
  seed: 0                       # Seeds the vectors and the order of pairs.

# How much of a document a network trains on.
padding:
  max_word_loss: 0.01           # The padding sizes are chosen to cut less than this share of the words.
  sentences: null               # The most sentences of a document; null chooses.
  words: null                   # The most words of a sentence; null chooses.
