"""Prefect over DVC: dvc.yaml stays the only graph, and DVC's lock and cache the only state."""
