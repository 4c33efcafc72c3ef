"""From raw text to word ids. Nothing here needs torch."""
