corpus:
  files: {train: data/demo.parquet}
  downloads: {data/demo.parquet: demo}
channels:
  corpus: {source: glove}
