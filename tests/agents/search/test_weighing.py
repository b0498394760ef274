import numpy as np
import pytest

from belote_agents.search.weighing import _exp

# The first two are not the nearest values, which Windows gives.
AS_ON_LINUX = {"-0x1.477394p+3": "0x1.2dba6ap-15", "-0x1.43c4d2p+0": "0x1.2117eap-2", "0": "1", "-0x1p+12": "0"}


@pytest.mark.parametrize(("power", "expected"), AS_ON_LINUX.items())
def test_odds_are_rounded_alike_on_every_system(power, expected):
    assert _exp(np.float32(float.fromhex(power))) == float.fromhex(expected)
