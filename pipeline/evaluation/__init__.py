"""Scores on held-out documents, likely wrong labels, and the report."""
