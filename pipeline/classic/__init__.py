"""Fitting the models that are not networks."""
