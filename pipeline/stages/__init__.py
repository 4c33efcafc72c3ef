"""One module for each stage of dvc.yaml, each with a `run(job)`."""
