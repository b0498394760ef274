"""The buffers that one round of the native learner's games fills."""

import numpy as np
import torch
from torch import Tensor

from belote_agents.baselines.kernels import BASELINES
from belote_agents.table.kernels import FIRST_COMPILED, LEARNER, SNAPSHOT, baseline_code
from belote_agents.values.kernels import value_with_baselines
from belote_env import Encoding
from belote_env.encoding.raw import observe, packing_of
from belote_env.engine.batch import find_movers, observe_games
from belote_env.engine.state import PLAYING
from belote_env.engine.utility import Utility
from belote_env.seeding import derive_seed
from belote_training.learners.games import TrainingGames

# The kinds of opponent that the critic tells apart: the baselines, the learner, its snapshots, and any other.
_RIVALS = [*map(baseline_code, range(len(BASELINES))), LEARNER, SNAPSHOT]
RIVAL_KINDS = len(_RIVALS) + 1
_UTILITY = Utility(blur=1.0, bid_blur=1.0, in_units=True)


class Round:
    """Row `t` of each buffer is the decision that every game faces at tick `t`, and what came of it.

    The buffers are tensors on the learner's device, which the kernels write in place.
    """

    def __init__(self, games: TrainingGames, horizon: int, encoding: Encoding) -> None:
        self._packing, state_size = packing_of(encoding, hidden=True), encoding.state_size
        self.games, self.horizon, backend = games, horizon, games.backend
        kinds = np.full(1 - min(_RIVALS), len(_RIVALS))  # Other players are at 0, and these count from the end.
        kinds[_RIVALS] = range(len(_RIVALS))
        self._rival_kinds = torch.tensor(kinds, device=backend.name)
        self._scratch = backend.empty((games.count,), games.table.states.dtype)
        self._words = backend.empty((games.count, state_size // 32), np.int32)
        self._legal = backend.empty((games.count,), np.int64)

        def buffer(ticks: int, dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(ticks, games.count, *shape, dtype=dtype, device=backend.name)

        # The observation comes first in a state, and is all that the actor is given.
        self.state = buffer(horizon + 1, torch.int8, state_size)
        self.mask = buffer(horizon + 1, torch.int8, encoding.num_actions)
        self.mover = buffer(horizon + 1, torch.int64)
        self.code = buffer(horizon + 1, torch.int64)
        self.rival = buffer(horizon + 1, torch.int64)  # Who plays the cards of the seat after the mover.
        self.action = buffer(horizon, torch.int64)
        self.log_chance = buffer(horizon, torch.float32)
        self.reward = buffer(horizon, torch.float32)  # Side 0's.
        self.ended = buffer(horizon, torch.int8)
        self.action_value = buffer(horizon, torch.float32, encoding.num_actions)

    def begin(self) -> None:
        self.games.begin_round()
        self._observe(0)

    def play(self, tick: int) -> None:
        """Apply row `tick`'s actions, and fill the next row."""
        self.games.play(self.action[tick])
        self.reward[tick] = torch.as_tensor(self.games.table.earned)
        self.ended[tick] = torch.as_tensor(self.games.table.restarted)
        self._observe(tick + 1)

    def _observe(self, row: int) -> None:
        games, backend, states = self.games, self.games.backend, self.games.table.states
        mover, state, mask = (backend.share(buffer[row]) for buffer in (self.mover, self.state, self.mask))
        backend.run(find_movers, games.count, states, mover)
        backend.run(observe_games, games.count, states, mover, self._packing, self._words, self._legal)
        backend.expand(self._words, self._legal, state, mask)
        self.code[row] = torch.as_tensor(games.table.movers)
        card_players = torch.as_tensor(games.table.seats)[:, :, PLAYING]
        rivals = card_players.gather(1, (self.mover[row, :, None] + 1) % 4)[:, 0]
        self.rival[row] = self._rival_kinds[rivals.clamp(max=0)]

    def seen_as(self, tick: int, encoding: Encoding) -> Tensor:
        """What the movers of the current row, `tick`, see in another encoding with the same suit order."""
        games, backend = self.games, self.games.backend
        return torch.as_tensor(observe(games.table.states, backend.share(self.mover[tick]), encoding, backend)[0])

    def play_out_options(self, tick: int, teacher: int, seed: int) -> None:
        """Fill row `tick` of `action_value`. The baselines keep their seats, and the teacher stands in for the rest."""
        games, backend, key = self.games, self.games.backend, derive_seed(seed, "rollouts", tick)
        real = torch.as_tensor(games.table.seats)
        seatings = backend.share(torch.where(real <= FIRST_COMPILED, real, baseline_code(teacher)))
        values = backend.share(self.action_value[tick].zero_())
        arguments = games.table.states, seatings, _UTILITY, key, games.layout, self._scratch, values
        backend.run(value_with_baselines, games.count, *arguments)
