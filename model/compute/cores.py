"""How many cores this process may use."""


def core_count() -> int:
    """Within its affinity, and within a container's CPU quota."""
    from joblib import cpu_count  # Brings in numpy, which the quickest commands do without.

    return cpu_count()
