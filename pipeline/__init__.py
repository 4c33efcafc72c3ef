"""Params, readers, GloVe and the stages that lead from a corpus to a classifier."""
