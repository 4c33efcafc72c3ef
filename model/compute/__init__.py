"""Arrays, numba kernels, devices and cores."""
