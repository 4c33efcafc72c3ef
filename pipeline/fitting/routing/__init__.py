"""Fitting the rule by which a classifier answers by itself, on documents that it had not seen."""
