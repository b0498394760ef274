"""A network reads its observation by position, so a released layout never changes."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

from belote_env import Encoding, split_observation
from belote_env.encoding.layouts import ENCODINGS, encoding_for
from belote_env.engine.deal import GAMES

RELEASED = json.loads((Path(__file__).parents[1] / "data" / "golden" / "layouts.json").read_text(encoding="utf-8"))


def spelled(parts):
    return " ".join(f"{name}:{'x'.join(map(str, shape))}" for name, shape in parts.items())


def layouts():
    found = {}
    for game, name, scores in itertools.product(GAMES, ENCODINGS, (False, True)):
        encoding = encoding_for(game, name, scores=scores)
        state = split_observation(np.zeros(encoding.state_size))
        hidden = {part: entries.shape for part, entries in state.items() if part not in encoding.parts}
        found[repr(encoding)] = {"observation": spelled(encoding.parts), "hidden": spelled(hidden)}
    return found


def test_every_released_layout_is_unchanged():
    assert layouts().items() >= RELEASED.items()


def test_a_new_switch_moves_no_part(monkeypatch):
    for game in GAMES:
        monkeypatch.setitem(game.switches, "declarations", False)
    assert layouts().items() >= RELEASED.items()
    with pytest.raises(ValueError, match="has no declarations"):
        Encoding(game="contree", declarations=True)
