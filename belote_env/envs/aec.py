"""The PettingZoo environment: four seats that act in turn."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pettingzoo
from gymnasium import spaces

from belote_env.backends.single import REFUSED, observe_game, step_game
from belote_env.checks import choice_index, unknown
from belote_env.encoding.layouts import Encoding
from belote_env.encoding.raw import layout_of, packing_of
from belote_env.engine.bits.suit_order import ABSOLUTE
from belote_env.engine.episode import RUNNING, TERMINATED, TRUNCATED
from belote_env.engine.observing.packing import Packing
from belote_env.engine.state import Array
from belote_env.envs.episodes import MAX_THROW_INS, EpisodeOptions, apply_reset_options
from belote_env.envs.illegal import forfeit_rewards, mask_error
from belote_env.game.deal import Deal
from belote_env.game.notation import ActionLike, read_action
from belote_env.game.position import rule_error
from belote_env.game.raw import deal_from
from belote_env.game.rules import Rules, RulesLike, game_for
from belote_env.game.view import View
from belote_env.seeding import checked_seed

ENV_ID = "belote-v0"
AGENTS = ("player_0", "player_1", "player_2", "player_3")
_SEATS = {agent: seat for seat, agent in enumerate(AGENTS)}
_BIT = np.dtype(np.int8)
_RENDER_MODES = ("ansi", "human", "rgb_array")


def _bits(size: int) -> spaces.Box:
    return spaces.Box(0, 1, (size,), np.int8)


class BeloteEnv(pettingzoo.AECEnv):  # type: ignore[misc]
    """Belote as a PettingZoo AEC environment, also known as `belote_env.env`. It needs no wrappers.

    Do not flatten its four seats into one trajectory, as PettingZoo's Stable-Baselines3 masking tutorial does: half
    of the moves would get the other side's reward. Use `belote_training.SeatVecEnv` with that library.

    Args:
        rules: A `Rules`, a preset's name or a mapping of switches.
        episode: `"deal"` or `"match"`.
        reward: `"margin"`, `"win"` or `"trick"`.
        encoding: `"compact"`, `"history"`, `"per_suit"` or `"situated"`.
        suit_order: `"absolute"`, `"trump_first"` or `"sorted"`, for observations, masks and action ids alike.
        max_throw_ins: A match is truncated after this many thrown-in deals in a row.
        on_illegal: `"raise"` an `IllegalActionError` and change nothing, or `"forfeit"` the episode with the worst
            possible result for the offender's side.
        render_mode: `"ansi"`, `"human"`, `"rgb_array"` or `None`.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": ENV_ID.replace("-", "_"),
        "render_modes": list(_RENDER_MODES),
        "render_fps": 2,
        "is_parallelizable": False,
    }

    def __init__(
        self,
        rules: RulesLike = "standard",
        episode: str = "deal",
        *,
        reward: str = "margin",
        encoding: str = "compact",
        suit_order: str = "absolute",
        max_throw_ins: int = MAX_THROW_INS,
        on_illegal: str = "raise",
        render_mode: str | None = None,
    ) -> None:
        self._options = EpisodeOptions(Rules.of(rules), episode, reward, encoding, suit_order, max_throw_ins)
        self._forfeits = bool(choice_index("on_illegal", on_illegal, ("raise", "forfeit")))
        if render_mode is not None:
            choice_index("render mode", render_mode, _RENDER_MODES)
        self.render_mode = render_mode
        self._packing, self._size = packing_of(self.encoding), self.encoding.size
        self._layout, self._game = layout_of(self.encoding), game_for(self.rules)
        self._actions = self._game.num_actions
        self._words = np.empty(self.encoding.state_size // 32, np.int32)
        self.possible_agents = list(AGENTS)
        self.action_spaces: dict[str, spaces.Discrete[Any]] = {
            agent: spaces.Discrete(self._actions) for agent in AGENTS
        }
        self.observation_spaces = {
            agent: spaces.Dict(observation=_bits(self._size), action_mask=_bits(self._actions)) for agent in AGENTS
        }
        self.state_space = _bits(self.encoding.state_size)
        self.agents: list[str] = []
        self._seed: int | None = None
        self._episode = 0

    @property
    def rules(self) -> Rules:
        """The rules in force."""
        return self._options.rules

    @property
    def encoding(self) -> Encoding:
        """The layout of the observations."""
        return self._options.encoding

    @property
    def deal(self) -> Deal:
        """A copy of the current deal, with every card in sight."""
        self._require_reset()
        return deal_from(self._states)

    def view(self, seat: int | str | None = None) -> View:
        """What a seat knows, for a bot's `act`. Give its number or agent name; the default is the selected agent."""
        self._require_reset()
        seat = self.agent_selection if seat is None else seat
        return View(self._states, _seat_of(seat) if isinstance(seat, str) else seat)

    def observation_space(self, agent: str) -> spaces.Dict:
        """The same for every seat: `"observation"` and `"action_mask"`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> "spaces.Discrete[Any]":
        """The same for every seat: the cards, pass and the game's bids."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Mapping[str, Any] | None = None) -> None:
        """Start the first episode of `seed`, or else the next episode.

        The options `"deck"` and `"dealer"` replace those of the first deal.
        """
        if seed is None and self._seed is not None:
            seed, episode = self._seed, self._episode + 1
        else:
            seed, episode = checked_seed(seed), 0
        states, slots = self._options.begin(1, seed, episode=episode)
        if options is not None:
            apply_reset_options(states, options)
        self._seed, self._episode, self._states, self._slots = seed, episode, states, slots
        self._status = RUNNING
        self.agents = list(AGENTS)
        self.agent_selection = AGENTS[states["to_act"][0]]
        self.rewards = dict.fromkeys(AGENTS, 0.0)
        self._cumulative_rewards = dict.fromkeys(AGENTS, 0.0)
        self.terminations = dict.fromkeys(AGENTS, False)
        self.truncations = dict.fromkeys(AGENTS, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in AGENTS}
        if self.render_mode == "human":
            self.render()

    def step(self, action: ActionLike | None) -> None:
        """Act for the selected agent; with `None` once it is done.

        An id is in the environment's suit order. A name such as `"JH"` always means that very card or bid.
        """
        self._require_agents()
        if self._status != RUNNING:
            self._was_dead_step(action)
            return
        mover, chosen = self.agent_selection, read_action(action, self._game)  # type: ignore[arg-type]
        named = isinstance(action, str)
        status, to_act, gain = step_game(self._states, self._slots, ABSOLUTE if named else self._layout, chosen)
        if status == REFUSED:
            if not self._forfeits:
                raise rule_error(self.deal, chosen) if named else mask_error(self.deal, chosen, self.encoding)
            status, gain = TERMINATED, forfeit_rewards(self._options, self._states, _SEATS[mover] % 2).item()
        self.rewards = {"player_0": gain, "player_1": 0.0 - gain, "player_2": gain, "player_3": 0.0 - gain}
        self._cumulative_rewards[mover] = 0.0
        if gain:
            self._accumulate_rewards()
        if status != RUNNING:
            self._status, to_act = status, (_SEATS[mover] + 1) % 4
            self.terminations = dict.fromkeys(AGENTS, status == TERMINATED)
            self.truncations = dict.fromkeys(AGENTS, status == TRUNCATED)
        self.agent_selection = AGENTS[to_act]
        if self.render_mode == "human":
            self.render()

    def last(self, observe: bool = True) -> tuple[dict[str, Array] | None, float, bool, bool, dict[str, Any]]:
        """The selected agent's observation, its reward since it last acted, its two end flags and its info."""
        self._require_agents()
        agent = self.agent_selection
        seen, reward = self.observe(agent) if observe else None, self._cumulative_rewards[agent]
        return seen, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def observe(self, agent: str) -> dict[str, Array]:
        """An agent's observation, and its mask, which is all zeros unless it is to act."""
        observation, mask = self._observe(agent, self._packing, self._size)
        if self._status != RUNNING:  # A forfeit leaves the deal itself unfinished.
            mask[:] = 0
        return {"observation": observation, "action_mask": mask}

    def state(self) -> Array:
        """For critics only: the selected agent's observation, followed by the cards hidden from it."""
        self._require_reset()
        return self._observe(self.agent_selection, packing_of(self.encoding, hidden=True), self.encoding.state_size)[0]

    def render(self) -> str | Array | None:
        """Show the deal with all hands: as text (`ansi`), printed (`human`) or as a picture (`rgb_array`)."""
        if self.render_mode == "ansi":
            return str(self.deal)
        if self.render_mode == "rgb_array":
            from belote_env.rendering import picture

            return picture(self.deal)
        if self.render_mode == "human":
            print(self.deal, end="\n\n")
        else:
            warnings.warn("Nothing to render: create the environment with a render_mode.", stacklevel=2)
        return None

    def close(self) -> None:
        """There is nothing to release."""

    def _observe(self, agent: str, packing: Packing, size: int) -> tuple[Array, Array]:
        self._require_reset()
        observation, mask = np.empty(size, _BIT), np.empty(self._actions, _BIT)
        observe_game(self._states, _seat_of(agent), packing, self._words, observation, mask)
        return observation, mask

    def _require_reset(self) -> None:
        if self._seed is None:
            raise RuntimeError("Call reset() before using the environment.")

    def _require_agents(self) -> None:
        if not self.agents:
            self._require_reset()
            raise RuntimeError("The episode is over and every agent has left. Call reset() to start the next.")


def _seat_of(agent: str) -> int:
    if agent not in _SEATS:
        raise unknown("agent", agent, AGENTS)
    return _SEATS[agent]


env = BeloteEnv

if hasattr(pettingzoo, "register") and ENV_ID not in pettingzoo.aec_registry:  # It has a registry from 1.28.
    pettingzoo.register("aec", ENV_ID, entry_point="belote_env:env")
