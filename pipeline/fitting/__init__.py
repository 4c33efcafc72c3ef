"""From a dataset to a classifier: each part's learner, and the recipe that blends them."""
