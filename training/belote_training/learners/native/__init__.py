"""The native learner: PyTorch directly on the batched engine, on a CPU or a GPU."""
