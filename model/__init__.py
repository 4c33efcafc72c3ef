"""All that a trained classifier needs. Nothing here knows of DVC, Prefect or a workspace."""
