"""Fitting the models that are not networks, with scikit-learn and gensim."""
