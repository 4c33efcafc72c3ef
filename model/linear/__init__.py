"""The part that is linear in n-grams."""
