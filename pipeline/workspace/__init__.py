"""A folder that DVC runs: its paths, its stages, and what each stage depends on."""
