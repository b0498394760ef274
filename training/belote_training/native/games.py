"""The learner's games, and the buffers that one round of them fills."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from belote_agents.agent import act_batch
from belote_env.devices import Cpu
from belote_env.engine.batch import observe_games
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.episode import SLOT
from belote_env.engine.observation import WITH_HIDDEN
from belote_env.engine.state import PLAYING, STATE, as_bytes
from belote_env.episodes import EpisodeOptions
from belote_env.seeding import derive_seed
from belote_env.view import Views
from belote_training.config import TrainConfig
from belote_training.learner import Tensors
from belote_training.native.kernels import FIRST_GUEST, NO_ACTION, play_tick, roll_out_actions
from belote_training.native.seating import Seating
from belote_training.ranks import Ranks

RIVAL_KINDS = FIRST_GUEST + 1  # All guests count as one kind.


class Games:
    """Row `t` of each buffer is the decision that every game faces at tick `t`, and what came of it.

    The buffers are tensors on the learner's device, which the kernels write in place.
    """

    def __init__(self, config: TrainConfig, seating: Seating, device: Cpu, ranks: Ranks) -> None:
        self._seating, self._device, self._ranks = seating, device, ranks
        self.count, self.horizon = config.ppo.games, config.ppo.horizon
        network = config.network
        self._options = EpisodeOptions(
            config.game_rules, config.episode, config.reward, network.encoding, network.suit_order
        )
        self._layout = config.encoding._layout
        self._seed = derive_seed(config.seed, "training deals")
        self._control = device.put(seating.control)
        self._rivals = torch.tensor(
            np.roll(seating.control[:, PLAYING], -1, 1).clip(max=FIRST_GUEST), device=device.name
        )
        self._scratch = device.empty((self.count,), STATE)
        self._words = device.empty((self.count, config.encoding.state_size // 32), np.int32)
        self._legal = device.empty((self.count,), np.int64)

        def buffer(ticks: int, dtype: torch.dtype, *shape: int) -> Tensor:
            return torch.zeros(ticks, self.count, *shape, dtype=dtype, device=device.name)

        # The observation comes first in a state, and is all that the actor is given.
        self.state = buffer(self.horizon + 1, torch.int8, config.encoding.state_size)
        self.mask = buffer(self.horizon + 1, torch.int8, NUM_ACTIONS)
        self.mover = buffer(self.horizon + 1, torch.int64)
        self.controller = buffer(self.horizon + 1, torch.int64)
        self.rival = buffer(self.horizon + 1, torch.int64)  # Who plays the cards of the seat after the mover.
        self.action = buffer(self.horizon, torch.int64)
        self.log_chance = buffer(self.horizon, torch.float32)
        self.reward = buffer(self.horizon, torch.float32)  # Side 0's.
        self.ended = buffer(self.horizon, torch.int8)
        self.action_value = buffer(self.horizon, torch.float32, NUM_ACTIONS)
        self._begin(episode=0)

    def _begin(self, episode: int) -> None:
        records = self._options.begin(self.count, self._seed, first_slot=self._ranks.rank * self.count, episode=episode)
        self._states, self._slots = map(self._device.put, records)

    def _raw(self, *tensors: Tensor) -> list[Any]:
        return [self._device.share(tensor) for tensor in tensors]

    def begin_round(self, seed: int) -> None:
        """Fill row 0 from wherever the games stand."""
        self._seating.seat_guests(seed)
        self.action[0] = NO_ACTION
        self._play(0, 0, derive_seed(seed, "opening"))

    def play(self, tick: int, seed: int) -> None:
        """Apply row `tick`'s actions, and fill the next row."""
        for number, guest in self._seating.guests.items():
            games = (self.controller[tick] == number).nonzero().reshape(-1)
            views = Views._of_games(self._device.get(self._device.take(self._states, *self._raw(games))))
            self.action[tick, games] = torch.as_tensor(act_batch(guest, views), device=games.device)
        self._play(tick, tick + 1, derive_seed(seed, "tick", tick))

    def _play(self, tick: int, row: int, key: int) -> None:
        device = self._device
        outcome = self._raw(self.action[tick], self.reward[tick], self.ended[tick])
        mover, controller, state, mask = self._raw(
            self.mover[row], self.controller[row], self.state[row], self.mask[row]
        )
        games = self._states, self._slots, self._control
        device.run(play_tick, self.count, *games, self._layout, key, *outcome, mover, controller)
        device.run(observe_games, self.count, self._states, mover, self._layout | WITH_HIDDEN, self._words, self._legal)
        device.expand(self._words, self._legal, state, mask)
        self.rival[row] = self._rivals.gather(1, self.mover[row, :, None])[:, 0]

    def roll_out(self, tick: int, teacher: int, seed: int) -> None:
        """Fill row `tick` of `action_value`."""
        key, values = derive_seed(seed, "rollouts", tick), self._raw(self.action_value[tick])
        arguments = self._states, self._control, self._legal, self._layout, teacher, key, self._scratch
        self._device.run(roll_out_actions, self.count, *arguments, *values)

    def save(self) -> Tensors:
        states, slots = self._device.get(self._states), self._device.get(self._slots)
        unused_episode = int(self._ranks.gather([slots["episode"].max() + 1]).max())
        return {
            "states": torch.from_numpy(as_bytes(states)),
            "slots": torch.from_numpy(as_bytes(slots)),
            "place": torch.tensor([self._ranks.count, unused_episode]),
        }

    def load(self, saved: Tensors) -> None:
        """A lone process goes on mid-deal. Several start new episodes, past any that a rank has played."""
        rank_count, unused_episode = saved["place"].tolist()
        if rank_count == self._ranks.count == 1:
            self._states = self._device.put(saved["states"].numpy().view(STATE).reshape(self.count))
            self._slots = self._device.put(saved["slots"].numpy().view(SLOT).reshape(self.count))
        else:
            self._begin(unused_episode)
