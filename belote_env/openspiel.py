"""Belote as an OpenSpiel game, on this engine. Importing this registers `pyspiel.load_game("belote_env")`."""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from functools import cache
from typing import Any

import numpy as np

from belote_env.encoding.layouts import Encoding, encoding_for, split_observation
from belote_env.engine.cards import NUM_CARDS, STRAINS
from belote_env.engine.scores import DEAL_POINTS
from belote_env.extras import import_extra
from belote_env.game.deal import Deal
from belote_env.game.notation import names
from belote_env.game.raw import game_in
from belote_env.game.rules import Rules, game_for, read_rules, worst_margin
from belote_env.game.sampler import position_seed, sample_deals
from belote_env.game.view import View, Views
from belote_env.seeding import checked_seed

pyspiel: Any = import_extra("pyspiel", "openspiel", "The OpenSpiel game")

__all__ = ["as_agent", "state_of"]

# OpenSpiel's search bots resample with a generator that takes no seed, so an agent's move lends them its own.
_DRAW = ContextVar[Callable[[], float] | None]("draw", default=None)
_DEALER = 3  # So that player 0 acts first.
_TYPE = pyspiel.GameType(
    short_name="belote_env",
    long_name="Belote, on belote-env's engine",
    dynamics=pyspiel.GameType.Dynamics.SEQUENTIAL,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.IMPERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=4,
    min_num_players=4,
    provides_information_state_string=True,
    provides_information_state_tensor=True,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification={"rules": "standard"},
)


def _info(rules: Rules) -> Any:
    return pyspiel.GameInfo(
        num_distinct_actions=game_for(rules).num_actions,
        max_chance_outcomes=NUM_CARDS,
        num_players=4,
        min_utility=-worst_margin(rules) / DEAL_POINTS,
        max_utility=worst_margin(rules) / DEAL_POINTS,
        utility_sum=0.0,
        max_game_length=game_for(rules).most_bids + NUM_CARDS,
    )


class _Game(pyspiel.Game):  # type: ignore[misc]
    """One deal. OpenSpiel reserves `,` and `=`, so its `rules` are written as in `ffb;tie:takers`."""

    def __init__(self, params: dict[str, Any]) -> None:
        self.rules = read_rules(params["rules"].replace(";", ",").replace(":", "="))
        super().__init__(_TYPE, _info(self.rules), params)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Game, (self.get_parameters(),)

    def new_initial_state(self) -> "_State":
        return _State(self)

    def max_chance_nodes_in_history(self) -> int:
        return NUM_CARDS

    def make_py_observer(self, kind: Any = None, params: Any = None) -> "_Observer":
        kind = kind or pyspiel.IIGObservationType(perfect_recall=False)
        if params or not kind.public_info or kind.private_info != pyspiel.PrivateInfoType.SINGLE_PLAYER:
            raise ValueError("belote_env offers what one seat sees, with or without perfect recall, and no parameters.")
        return _Observer(encoding_for(game_for(self.rules), "history" if kind.perfect_recall else "compact"))


class _State(pyspiel.State):  # type: ignore[misc]
    """Chance lays out the deck, top card first. Then `deal` is the engine's `Deal`."""

    def __init__(self, game: _Game) -> None:
        super().__init__(game)
        self._rules = game.rules
        self._deck = b""  # OpenSpiel clones a state by copying each attribute, and bytes need no copy.
        self.deal: Deal | None = None

    def current_player(self) -> Any:
        if self.deal is None:
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.TERMINAL if self.deal.is_over else self.deal.to_act

    def is_terminal(self) -> bool:
        return self.deal is not None and self.deal.is_over

    def chance_outcomes(self) -> list[tuple[int, float]]:
        return [(card, 1 / (NUM_CARDS - len(self._deck))) for card in range(NUM_CARDS) if card not in self._deck]

    def _legal_actions(self, player: int) -> list[int]:
        return self.deal.legal_actions() if self.deal else []

    def _apply_action(self, action: int) -> None:
        if self.deal:
            self.deal.apply(action)
        elif not 0 <= action < NUM_CARDS or action in self._deck:
            raise ValueError(f"Chance cannot deal {action}: it is not a card that is left. See chance_outcomes().")
        else:
            self._deck += bytes([action])
            self.deal = Deal(list(self._deck), _DEALER, self._rules) if len(self._deck) == NUM_CARDS else None

    def _action_to_string(self, player: int, action: int) -> str:
        return game_for(self._rules).action_names[action]

    def returns(self) -> list[float]:
        ours, theirs = self.deal.scores if self.deal else (0, 0)
        return [(ours - theirs) / DEAL_POINTS, (theirs - ours) / DEAL_POINTS] * 2

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> Any:
        """A state that `player` cannot tell from this one, drawn uniformly."""
        seed = int((_DRAW.get() or sampler)() * 2**53)
        if self.deal:
            sample = sample_deals(self.deal.view(player), 1, seed=seed)[0]
            return _after(self.get_game(), [*sample.deck, *sample.actions])
        return _after(self.get_game(), np.random.default_rng(seed).permutation(NUM_CARDS)[: len(self._deck)].tolist())

    def __str__(self) -> str:
        dealt = f"Deck: {names(self._deck)}"
        return f"{dealt}\n{self.deal}" if self.deal else dealt


class _Observer:
    """The seat's view. Nobody looks at a card until the deck is complete."""

    def __init__(self, encoding: Encoding) -> None:
        self._encoding, self.tensor = encoding, np.zeros(encoding.size, np.float32)
        self.dict = split_observation(self.tensor)

    def set_from(self, state: _State, player: int) -> None:
        self.tensor[:] = state.deal.view(player).observation(self._encoding) if state.deal else 0

    def string_from(self, state: _State, player: int) -> str:
        if state.deal is None:
            return f"seat {player}; dealing"
        view = state.deal.view(player)
        facts = [f"seat {player}", f"bid on {names(view.opening_hand)}", f"holds {names(view.hand)}"]
        facts += [] if view.turned is None else [f"turned {names([view.turned])}"]
        facts.append(f"actions {names(view.actions, game_in(view))}")
        for suit, caller in enumerate(view.belote_callers):
            facts += [] if caller is None else [f"belote {caller}" + f" in {STRAINS[suit]}" * (suit != view.trump)]
        for seat, (kinds, cards) in enumerate(zip(view.announced, view.shown, strict=True)):
            facts += [f"seat {seat} declares {' '.join(kinds)} {names(cards)}".rstrip()] if kinds else []
        return "; ".join(facts)


def _after(game: Any, history: list[int]) -> Any:
    state = game.new_initial_state()
    for action in history:
        state.apply_action(action)
    return state


@cache
def _game_of(rules: Rules) -> Any:
    written = rules.to_json()
    text = written if isinstance(written, str) else ";".join(f"{name}:{value}" for name, value in written.items())
    return pyspiel.load_game(_TYPE.short_name, {"rules": text})


def state_of(deal: Deal) -> Any:
    """The OpenSpiel state in a deal's position. Seats are renumbered so that the one after the dealer is player 0."""
    return _after(_game_of(deal.rules), [*deal.deck, *deal.actions])


class _Agent:
    """Its own draws depend only on its seed and the view, so one instance can hold any number of seats."""

    def __init__(self, source: Any, seed: int) -> None:
        self.__name__, self._seed = getattr(source, "__name__", type(source).__name__), seed
        self._players = [source(player) if callable(source) and not _plays(source) else source for player in range(4)]
        if not all(map(_plays, self._players)):
            raise ValueError(f"Give an OpenSpiel bot or policy, or a function from a player id to one, not {source!r}.")
        if any(isinstance(player, pyspiel.ISMCTSBot) for player in self._players):
            raise ValueError(
                "pyspiel.ISMCTSBot crashes on games written in Python. Use open_spiel.python.algorithms.ismcts."
            )

        if _plays(source) and hasattr(source, "step") and _may_be_tied(source):
            raise ValueError(
                "This bot may be tied to one player. Pass a function, as in lambda player: make_bot(player)."
            )

    def __deepcopy__(self, memo: Any) -> "_Agent":
        return self  # A bot that is written in C++ cannot be copied.

    def act(self, view: View) -> int:
        Views([view])  # Refuses a seat that is not to act.
        seed = position_seed(self._seed, view)
        state = state_of(sample_deals(view, 1, seed=seed)[0])
        player = self._players[state.current_player()]
        if hasattr(player, "step"):
            (context := copy_context()).run(_DRAW.set, np.random.default_rng(seed).random)
            return int(context.run(player.step, state))
        actions, chances = zip(*player.action_probabilities(state).items(), strict=True)
        return int(
            np.random.default_rng(seed).choice(actions, p=np.array(chances, float) / np.sum(chances, dtype=float))
        )


def _plays(source: Any) -> bool:
    return not isinstance(source, type) and (hasattr(source, "step") or hasattr(source, "action_probabilities"))


def _may_be_tied(bot: Any) -> bool:
    """A bot in C++ does not say, and can crash at another player's seat."""
    return type(bot).__module__ == "pyspiel" or hasattr(bot, "player_id")


def as_agent(source: Any, seed: int = 0) -> Any:
    """An OpenSpiel bot or policy as an agent for the arena and the environments.

    It is shown a state that is sampled from the seat's view, so even a bot that reads every hand learns nothing.

    Args:
        source: A bot, a policy, or a function from a player id to either. A bot that is tied to one player, or
            written in C++, needs the function. A bot is only asked to `step`, so it must not rely on `inform_action`.
        seed: Seeds the sampled states, and a policy's draws.
    """
    return _Agent(source, checked_seed(seed))


pyspiel.register_game(_TYPE, _Game)
