"""`seqcnn serve`: a classifier over HTTP."""
