"""The `seqcnn` command."""
