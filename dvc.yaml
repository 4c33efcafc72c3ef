# The one graph of stages, for `dvc repro` and for Prefect. Settings are in params.yaml.
# `seqcnn upgrade` renews these stages, and keeps any that you add.
# Under `meta` are further params that a stage reads, and params that name files which it reads.
# DVC would fail where those are left out, so they reach it through the stage's fingerprint.
stages:
  check:
    desc: Check params.yaml and its files, and fingerprint each stage's installed code
    cmd: seqcnn stage check
    always_changed: true
    outs:
      - data/fingerprints: {persist: true}
      - data/candidates/kinds.json: {persist: true}

  ingest:
    foreach: ${corpus.files}
    do:
      desc: Read one file, and account for every row
      cmd: seqcnn stage ingest ${key}
      params: [corpus.files]
      meta: {params: [corpus, time_column]}
      deps:
        - data/fingerprints/ingest
        - ${item}
      outs:
        - data/ingested/${key}

  split:
    desc: Hold out dev and test, and part the texts from their labels
    cmd: seqcnn stage split
    params: [corpus.files, split]
    meta: {params: [corpus.label_separator, corpus.empty_label, corpus.merge_rows]}
    deps: [data/fingerprints/split, data/ingested]
    outs: [data/texts, data/labels, data/account.txt]

  segment:
    desc: Split texts into sentences and tokens
    cmd: seqcnn stage segment
    params: [segment]
    meta: {params: [corpus.language], files: [segment.pipeline]}
    deps: [data/fingerprints/segment, data/texts]
    outs: [data/shards]

  vocabulary:
    desc: Count and number the words
    cmd: seqcnn stage vocabulary
    params: [vocabulary]
    deps: [data/fingerprints/vocabulary, data/shards]
    outs: [data/vocabulary]

  glove:
    desc: Learn word vectors from the corpus, if a network reads them
    cmd: seqcnn stage glove
    params: [glove]
    meta: {params: [needs_glove]}
    deps: [data/fingerprints/glove, data/vocabulary]
    outs: [data/vectors, output/plots/glove.json]

  language_model:
    desc: Learn to predict the next word, if that is enabled
    cmd: seqcnn stage language_model
    params: [segment, vocabulary]
    meta: {params: [language_model, corpus.text_format]}
    deps:
      - data/fingerprints/language_model
      - data/vocabulary
      - data/shards/dev
      - data/labels/task.json
      - data/labels/train.parquet
      - data/labels/dev.parquet
    outs: [data/language_model]

  encode:
    desc: Fetch the pretrained sentence encoders, if there are any, and encode the texts
    cmd: seqcnn stage encode
    meta:
      params:
        - needs_encoders
        - pretrained.models
        - pretrained.minutes
        - pretrained.max_tokens
        - segment.mask
        - train.precision
      files: [pretrained.models]
    deps:
      - data/fingerprints/encode
      - data/vocabulary
      - data/shards/dev
      - data/texts/train.parquet
      - data/texts/dev.parquet
      - data/texts/unlabeled.parquet
    outs: [data/encoders]

  channels:
    desc: Gather each channel's word vectors
    cmd: seqcnn stage channels
    params: [channels, vocabulary]
    meta: {params: [needs_network], files: [pretrained_vectors]}
    deps:
      - data/fingerprints/channels
      - data/vocabulary/words.parquet
      - data/vectors/glove.arrow
      - data/language_model
      - data/encoders
    outs: [data/channels]

  padding:
    desc: Choose how many sentences and words a network trains on
    cmd: seqcnn stage padding
    params: [padding]
    meta: {params: [needs_network]}
    deps: [data/fingerprints/padding, data/vocabulary/train.arrow]
    outs: [output/plots/sentences.json, output/plots/words.json]
    metrics: [data/padding.json]

  train:
    desc: Train the classifier's parts, and blend them
    cmd: seqcnn stage train
    params: [channels, segment, linear, model, train]
    meta: {params: [pretrained, classic, routing, corpus.text_format], files: [classic.lexicons]}
    deps:
      - data/fingerprints/train
      - data/encoders
      - data/vocabulary
      - data/channels
      - data/padding.json
      - data/texts/train.parquet
      - data/texts/dev.parquet
      - data/texts/unlabeled.parquet
      - data/texts/out_of_scope.parquet
      - data/shards/dev
      - data/labels/task.json
      - data/labels/train.parquet
      - data/labels/dev.parquet
    outs:
      - output/classifier: {persist: true}
      - data/dev_logits.safetensors
      - output/plots/training.json

  audit:
    desc: List likely wrong labels, and see whether more labels would help
    cmd: seqcnn stage audit
    params: [linear]
    meta: {params: [blends_encoders]}
    deps:
      - data/fingerprints/audit
      - data/encoders
      - data/texts/dev.parquet
      - data/texts/unlabeled.parquet
      - data/vocabulary
      - data/texts/train.parquet
      - data/shards/dev
      - data/labels/task.json
      - data/labels/train.parquet
      - data/labels/dev.parquet
    outs: [output/suspect_labels.csv, output/plots/labels.json]

  candidate:
    foreach: ${compare.kinds}
    do:
      desc: Train and test one kind of model
      cmd: seqcnn stage candidate ${item}
      params: [channels, segment]
      meta:
        params: [pretrained, linear, classic, model, train, routing, corpus.text_format]
        files: [classic.lexicons]
      deps:
        - data/fingerprints/candidate@${item}
        - data/vocabulary
        - data/channels
        - data/padding.json
        - data/texts
        - data/shards/dev
        - data/shards/test
        - data/labels
      outs:
        - data/candidates/${item}

  compare:
    desc: Set the candidates side by side, if there are any
    cmd: seqcnn stage compare
    params: [compare]
    deps: [data/fingerprints/compare, data/candidates]
    outs: [output/comparison.json]

  evaluate:
    desc: Score the test documents, and write the report
    cmd: seqcnn stage evaluate
    deps:
      - data/fingerprints/evaluate
      - output/classifier
      - data/shards/test
      - data/texts/test.parquet
      - data/labels
      - data/dev_logits.safetensors
      - data/account.txt
      - data/padding.json
      - data/vectors/glove.arrow
      - output/suspect_labels.csv
      - output/comparison.json
      - output/plots/sentences.json
      - output/plots/words.json
      - output/plots/training.json
      - output/plots/labels.json
    outs: [output/report.html, output/plots/confusion.json]
    metrics: [output/metrics.json]

plots:
  - output/plots/sentences.json: {x: sentences, y: documents, title: Sentences in a document}
  - output/plots/words.json: {x: words, y: sentences, title: Words in a sentence}
  - output/plots/glove.json: {x: epoch, y: cost, title: GloVe}
  - Loss:
      x: epoch
      y: {output/plots/training.json: [train_loss, dev_loss]}
  - Dev error:
      x: epoch
      y: {output/plots/training.json: dev_error}
  - output/plots/confusion.json: {template: confusion, x: predicted, y: actual, title: Test}
  - output/plots/labels.json: {x: labels, y: error, title: Error by the number of labels}
