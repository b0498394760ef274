"""What a model learned on: what its caller says, and what its environment or its saved file shows."""

import os
from typing import Any, NamedTuple

from belote_agents.gym.labels import Label, label_of, label_on, policy_sha256
from belote_agents.networks.fallback import OTHER_PART, Fallback
from belote_agents.networks.scoring import checked_encoding
from belote_agents.protocol.lineup import LEARNED_PHASES
from belote_agents.protocol.traits import only_game, require_game
from belote_agents.registry.halves import fallback_for, other_half
from belote_agents.registry.making import make_part
from belote_agents.registry.specs import runs_code
from belote_env import Encoding, Rules
from belote_env.checks import choice_index
from belote_env.encoding.layouts import in_game
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.game.rules import RulesLike, game_for

_ROUNDING = 1e-8  # The squared gradients of actions that were never legal, as a share of the others'.
_NAME_THE_PART = "Pass learn= and, unless that is 'both', fallback=, as the environment had them in training."


class Stated(NamedTuple):
    """The arguments of `save_policy`, with `None` for those that were left out."""

    encoding: Encoding | None
    rules: RulesLike | None
    learn: str | None
    fallback: str | os.PathLike[str] | None


class Learned(NamedTuple):
    """What the header of the file will say."""

    encoding: Encoding
    rules: Rules
    part: str
    fallback: Fallback | None


def learned_by_module(stated: Stated, known: Label | None = None) -> Learned:
    """Either the encoding or the rules may name the game. With no rules, no bid is kept from the model."""
    encoding = checked_encoding(known.encoding if known and stated.encoding is None else stated.encoding)
    widest = {"declarations": encoding.declarations, "no_trump": True}
    own = {name: value for name, value in widest.items() if name in GAMES_BY_NAME[encoding.game].switches}
    rules = Rules.of(stated.rules or (known.rules if known else {"game": encoding.game, **own}))
    encoding = in_game(encoding, game_for(rules))
    if known and encoding != known.encoding:
        raise ValueError(f"The model's environment uses {known.encoding}, not {encoding}. Leave the encoding out.")
    part = stated.learn or (known.learn if known else "both")
    choice_index("part to learn", part, tuple(LEARNED_PHASES))
    return Learned(encoding, rules, part, fallback_for(_fallback_spec(stated, known, part, rules), part))


def _fallback_spec(stated: Stated, known: Label | None, part: str, rules: Rules) -> str | None:
    if part == "both":
        if stated.fallback is not None:
            raise ValueError("A model that learned both parts has no fallback. Pass learn='bidding' or 'play' with it.")
        return None
    if stated.fallback is not None:
        if not runs_code(half := other_half(os.fspath(stated.fallback), part)):
            require_game(half, only_game(make_part(half, OTHER_PART[part], allow_code=True)), rules.game)
        return half
    if known is None or known.learn != part:
        raise ValueError(f"Name the bot that did the {OTHER_PART[part]} in training, as in fallback='heuristic-v1'.")
    if known.fallback is not None and policy_sha256(known.fallback) != known.fallback_sha256:
        raise ValueError(
            f"The model learned beside {known.fallback}, which has since been changed or moved. "
            "Pass fallback= with the file as it was then."
        )
    return known.fallback


def learned_by_sb3(source: Any, policy: Any, stated: Stated) -> Learned:
    """A model that has been loaded or given another environment may not have learned in the one that it has."""
    present = _label_of_env(getattr(source, "env", None))
    if present and (last_observations(source) is not None or not source.num_timesteps):
        return learned_by_module(stated, present)
    saved = label_on(policy.observation_space)
    if saved and present:
        _require_same_task(saved, present, stated)
    learned = learned_by_module(stated, saved or present)
    trained = _trained_part(policy)
    if stated.learn is None and trained not in (None, learned.part) and not (saved and saved.learn == "both"):
        what = "both parts" if trained == "both" else f"only the {trained}"
        raise ValueError(f"The model's optimiser shows that it learned {what}. {_NAME_THE_PART}")
    return learned


def last_observations(source: Any) -> Any:
    """The last batch that the model was shown. It is saved with the model, and dropped when it gets an environment."""
    return getattr(source, "_last_obs", None)


def _label_of_env(env: Any) -> Label | None:
    if env is None or not env.has_attr("task"):
        return None
    first, *others = map(label_of, dict.fromkeys(env.get_attr("task")))
    if any((other.encoding, other.learn) != (first.encoding, first.learn) for other in others):
        raise ValueError("The model's environments differ in their encoding or in the part to learn. Give it one kind.")
    if any(other.fallback != first.fallback for other in others):
        return first._replace(fallback=None, fallback_sha256=None)
    return label_on(env.unwrapped.observation_space) or first


def _require_same_task(saved: Label, present: Label, stated: Stated) -> None:
    for name in Stated._fields:
        was, now = getattr(saved, name), getattr(present, name)
        if was != now and getattr(stated, name) is None and not (name == "fallback" and stated.learn == "both"):
            raise ValueError(
                f"The model was made with {name}={was!r}, but its environment now has {name}={now!r}. "
                f"Give it an environment like the one that it learned in, or pass {name}=."
            )


def _trained_part(policy: Any) -> str | None:
    """The part whose actions have had gradients, if the optimiser keeps their squares, as Adam does."""
    squares = policy.optimizer.state.get(getattr(policy.action_net, "bias", None), {}).get("exp_avg_sq")
    if squares is None:
        return None
    cards, bids = float(squares[:NUM_CARDS].max()), float(squares[NUM_CARDS:].max())
    return "play" if bids < _ROUNDING * cards else "bidding" if cards < _ROUNDING * bids else "both"
