"""Fitting the part that is made of sentence encoders."""
