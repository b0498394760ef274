"""The real numba-cuda against a stand-in for NVIDIA's driver. Kernels compile and link for an H100, but do not run."""

import re
from collections import Counter
from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import belote_agents
from belote_env import BatchEnv
from belote_env.backends import cuda, cuda_launch
from tiny_runs import train_tiny

pytestmark = pytest.mark.slow
STREAM = 0x1000


@pytest.fixture
def driver(simulated_gpu, monkeypatch):
    """Each launch goes through numba-cuda as far as the driver. The simulated GPU then does its work."""
    pytest.importorskip("numba_cuda")
    numba_cuda = cuda_launch.numba_cuda()
    from numba.cuda import dispatcher
    from numba.cuda.cudadrv import devices

    context = MagicMock(device=SimpleNamespace(id=0, compute_capability=(9, 0)))
    context.create_external_stream.side_effect = lambda pointer: pointer
    monkeypatch.setattr(devices._runtime, "ensure_context", nullcontext)
    monkeypatch.setattr(devices._runtime, "get_or_create_context", lambda number: context)
    monkeypatch.setattr(numba_cuda, "gpus", [nullcontext()])
    monkeypatch.setattr(dispatcher.driver, "_to_core_stream", lambda stream: stream)
    monkeypatch.setattr(dispatcher, "LaunchConfig", SimpleNamespace)
    monkeypatch.setattr(dispatcher, "launch", context.launch)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: SimpleNamespace(cuda_stream=STREAM))
    monkeypatch.setattr(cuda_launch, "_SPECIALISED", {})
    simulated = cuda.launch
    monkeypatch.setattr(cuda, "launch", lambda *launch: (cuda_launch.launch(*launch), simulated(*launch)))
    return context


class TorchCalls(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = Counter()

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        self.names[function.overloadpacket.__name__] += 1
        return function(*arguments, **options or {})


def ptx_by_kernel():
    found = {}
    for (_, _, kernel, _), specialised in cuda_launch._SPECIALISED.items():
        found[kernel.__name__] = found.get(kernel.__name__, "") + "".join(specialised.inspect_asm().values())
    return found


def test_a_step_is_two_launches_and_one_wait(driver, monkeypatch):
    batch = BatchEnv(300, seed=1, device="cuda")
    batch.reset()
    passes = torch.full((300,), 32)
    batch.step(passes)
    driver.launch.reset_mock(), driver.create_external_stream.reset_mock()
    monkeypatch.setattr(cuda, "launch", cuda_launch.launch)
    monkeypatch.setattr("numba.cuda.dispatcher.typeof", lambda *_: pytest.fail("an argument was typed in Python"))
    with TorchCalls() as calls:
        batch.step(passes)
    assert [(call.args[0], call.args[1].grid) for call in driver.launch.mock_calls] == [(STREAM, (3, 1, 1))] * 2
    assert not driver.create_external_stream.called
    assert calls.names.pop("_local_scalar_dense") == 1
    assert set(calls.names) <= {"empty", "view", "detach"}  # None of these runs anything on a GPU.


def test_every_kernel_compiles_and_links(driver, tmp_path):
    layouts = {"encoding": "history", "packed": True}, {"encoding": "per_suit", "episode": "match"}
    for options in ({}, *layouts, {"rules": "contree", "suit_order": "sorted"}, {"rules": "ffb-declarations"}):
        batch = BatchEnv(2, seed=1, device="cuda", **options)
        batch.reset()
        batch.step(belote_agents.choose_actions(belote_agents.make("heuristic"), batch))
    train_tiny(tmp_path / "run", "native", device="cuda")
    ptx = ptx_by_kernel()
    assert set(ptx) == {
        *("observe_games", "expand_blocks", "flag_illegal", "step_in_stages", "view_games", "find_movers"),
        *("act_on_views", "encode_actions", "seat_games", "advance_games", "value_with_baselines"),
    }
    cubins = [bytes(call.args[0].code) for call in driver.create_module_image.mock_calls if call.args[1:]]
    assert len(cubins) == len(cuda_launch._SPECIALISED) and all(cubin.startswith(b"\x7fELF") for cubin in cubins)
    assert [name for name, code in ptx.items() if "st.global" not in code or "ld.const" in code] == []
    assert "ld.shared" in ptx["step_in_stages"] and re.search(r"bar(rier)?\.sync", ptx["step_in_stages"])
    assert re.search(r"ld\.global\.v2\.[bu]64", ptx["view_games"])
