"""The part for the kinds that are neither networks nor linear in n-grams."""
