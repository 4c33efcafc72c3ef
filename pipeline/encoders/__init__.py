"""Pretrained sentence encoders: choosing and fetching them, and their vectors for a corpus."""
