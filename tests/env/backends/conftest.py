import numpy as np
import pytest
import torch

from belote_env.backends import cuda


class SimulatedGpu(cuda.CudaBackend):
    """The GPU device's own code over CPU tensors. Its threads run one by one, last first."""

    def __init__(self, name):
        self.name = "cpu"

    def run(self, kernel, count, *arguments):
        on_host = [self.on_host(argument) for argument in arguments]
        for item in reversed(range(count)):
            kernel(item, item + 1, *on_host)

    @staticmethod
    def on_host(value):
        if isinstance(value, cuda.Records):
            return value.tensor.numpy().view(value.dtype).reshape(-1)
        if isinstance(value, torch.Tensor):
            assert value.is_contiguous()
            return np.asarray(value)
        return value


@pytest.fixture(params=["simulated", "real"])
def gpu(request, monkeypatch):
    """Make "cuda" usable, and give the number of games that a test can afford on it."""
    if request.param == "simulated":
        monkeypatch.setattr(cuda, "CudaBackend", SimulatedGpu)
        return 2
    if not torch.cuda.is_available():
        pytest.skip("no GPU")
    return 500
