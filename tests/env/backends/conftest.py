import itertools

import numpy as np
import pytest
import torch

from belote_env.backends import cuda, cuda_launch
from belote_env.backends.cuda_kernels import BLOCK, STAGES, tile_shape
from belote_env.engine.jit import entry_point


def on_host(value):
    if isinstance(value, cuda_launch.Records):
        return value.tensor.numpy().view(value.dtype).reshape(-1)
    if isinstance(value, torch.Tensor):
        assert value.is_contiguous() and value.numel()
        return np.asarray(value)
    return tuple(map(on_host, value)) if isinstance(value, tuple) else value


def simulated_launch(_device, form, kernel, count, arguments):
    """The threads run one by one on the CPU, last first."""
    arguments = on_host(arguments)
    if form is cuda_launch.one_thread_each:
        run = entry_point(kernel, 0, 0, *arguments)
        for item in reversed(range(count)):
            run(item, item + 1, *arguments)
        return
    for first in reversed(range(0, count, BLOCK)):
        tile = np.full(tile_shape(arguments[0].dtype), -1, np.int64)
        run = entry_point(kernel, 0, 0, tile, *arguments)
        for stage, lane in itertools.product(STAGES, reversed(range(BLOCK))):
            run(stage, first + lane, tile, *arguments)


@pytest.fixture
def simulated_gpu(monkeypatch):
    """The GPU backend's own code, over CPU tensors."""
    monkeypatch.setattr(cuda, "gpu_name", lambda name: "cpu")
    monkeypatch.setattr(cuda, "launch", simulated_launch)


@pytest.fixture(params=["simulated", "real"])
def gpu(request, monkeypatch):
    """Make "cuda" usable, and give the number of games that a test can afford on it."""
    if request.param == "simulated":
        request.getfixturevalue("simulated_gpu")
        monkeypatch.setattr(cuda_launch, "numba_cuda", lambda: None)
        return 2
    if not torch.cuda.is_available():
        pytest.skip("no GPU")
    return 500
