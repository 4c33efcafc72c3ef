"""The part that reads raw text with pretrained sentence encoders."""
