"""The fast path to NUTS, and all use of private parts of nutpie, numba and PyTensor."""
