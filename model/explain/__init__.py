"""From each token's credit to an explanation in the user's own text."""
