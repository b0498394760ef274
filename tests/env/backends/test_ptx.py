"""The kernels compile for a GPU. This needs numba-cuda and its compiler, but no GPU."""

from types import SimpleNamespace

import numba
import numpy as np
import pytest

from belote_agents.baselines.kernels import act_on_views
from belote_agents.driver.kernels import advance_games
from belote_env.engine.batch import spread_bits, step_games, view_games
from belote_env.engine.episode import SLOT
from belote_env.engine.state import STATE
from belote_training.learners.play_outs import play_out_actions

pytestmark = pytest.mark.slow


def array(dtype, dimensions=1):
    return np.zeros((1,) * dimensions, dtype)


STATES, SLOTS, IDS, FLAGS = array(STATE), array(SLOT), array("i8"), array("i1")
KERNELS = {
    step_games: (STATES, SLOTS, IDS, (0, 16), STATES, array("f4", 2), FLAGS, IDS, array("i4", 2), IDS),
    spread_bits: (array("u1"), IDS),
    view_games: (STATES, IDS, STATES),
    act_on_views: (STATES, 0, 0, 0, IDS),
    advance_games: (IDS, IDS, STATES, SLOTS, array("i4", 3), array("?"), 0, 0, 0, array("i4"), array("f8"), FLAGS),
    play_out_actions: (STATES, array("i4", 3), IDS, 0, 0, 0, STATES, array("f4", 2)),
}


@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: kernel.__name__)
def test_kernel_compiles_to_ptx(kernel, monkeypatch):
    pytest.importorskip("numba_cuda")
    from belote_env.backends.cuda import numba_cuda, one_thread_each

    cuda, hopper = numba_cuda(), (9, 0)
    monkeypatch.setattr("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=hopper))
    ptx, _ = cuda.compile_ptx(one_thread_each(kernel), (numba.int64, numba.typeof(KERNELS[kernel])), cc=hopper)
    assert "st.global" in ptx
