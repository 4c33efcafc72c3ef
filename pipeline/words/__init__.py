"""From texts to shards, word counts and word vectors."""
