"""Where work runs: processes, a Dask cluster, and torchrun."""
