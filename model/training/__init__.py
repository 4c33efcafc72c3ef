"""Training a network. This needs only torch, numpy, numba, pyarrow and safetensors."""
