"""The networks' layers, each with a kernel for the CPU where torch is slow there."""
