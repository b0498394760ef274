"""The settings of a new run: the user's own, over those that its start brings, over the defaults."""

from collections.abc import Mapping
from typing import Any

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.protocol.traits import require_game
from belote_agents.registry.specs import searches
from belote_training.learners.config import TrainConfig
from belote_training.learners.source_policies import (
    game_of_agent,
    game_of_policy,
    network_of,
    refuse_options,
    trainable_policy,
)
from belote_training.run.settings import build_config, by_dotted_name, defaults_for, game_named, merge, refuse_unread

DISTIL_SHARE = 0.25


def new_config(given: Mapping[str, Any]) -> TrainConfig:
    """Validated settings for a new run, which reads every one of those that are given."""
    spec = given.get("start_from")
    config = build_config(settings := _with_start(spec, given) if isinstance(spec, str) else given)
    config = build_config(merge(_sizes_for_search_bots(config), settings))
    refuse_unread(_chosen(given), config.unread())
    config.check_new_run()
    return config


def _with_start(spec: str, given: Mapping[str, Any]) -> dict[str, Any]:
    policy = None if "distil_share" in given else trainable_policy(spec, game_named(given))
    brought = _inherited(policy, given) if policy else {"distil_share": DISTIL_SHARE, **game_of_agent(spec, given)}
    config = build_config(settings := merge(brought, given))
    if policy:
        _require_same_task(policy, config)
        refuse_options("start_from", spec)
    # The settings that train from nothing would first undo what the start knows.
    return merge(config.fine_tuning(policy, by_dotted_name(given)), settings)


def _chosen(given: Mapping[str, Any]) -> list[str]:
    """The settings that someone chose. A run's config.toml also lists its learner's defaults."""
    usual = by_dotted_name(defaults_for(given)) if "version" in given else {}
    return [key for key, value in by_dotted_name(given).items() if usual.get(key) != value]


def _inherited(policy: PolicyFile, given: Mapping[str, Any]) -> dict[str, Any]:
    """A starting policy brings its network and its task."""
    spec, network = given["start_from"], network_of(policy)
    asked = given["network"] if isinstance(given.get("network"), Mapping) else {}
    if (network["encoding"], asked.get("encoding")) == ("per_suit", "situated") and not policy.architecture.is_custom:
        network["encoding"] = "situated"  # It only adds inputs, which start with no effect.
    for name, value in network.items():
        if asked.get(name, value) != value:
            raise ValueError(
                f"network.{name} is {value!r} in {spec}, not {asked[name]!r}. Leave it out, or set distil_share to "
                f"{DISTIL_SHARE} to start from another network that imitates it."
            )
    part = {} if policy.learned == "both" else {"learn": policy.learned, "fixed": _other_half(policy, spec)}
    return {"network": network, **game_of_policy(policy), **part}


def _other_half(policy: PolicyFile, spec: str) -> str:
    return policy.fallback if isinstance(policy.fallback, str) else spec


def _require_same_task(policy: PolicyFile, config: TrainConfig) -> None:
    spec = config.start_from
    require_game(spec, policy.rules.game, config.game_rules.game)
    if policy.learned not in ("both", config.learn):
        rest = "play" if policy.learned == "bidding" else "bidding"
        raise ValueError(
            f"{spec} learned only the {policy.learned}, so its network is untrained for the {rest}. Leave --learn out "
            f"to go on with the {policy.learned}. For the {rest}, use --learn {rest} --fixed {spec} instead."
        )


def _sizes_for_search_bots(config: TrainConfig) -> dict[str, Any]:
    """At the usual sizes, one iteration or evaluation with a search bot would outlast the whole budget."""
    sizes: dict[str, Any] = {}
    if any(map(searches, [*config.seated_specs, config.teacher])):
        sizes[config.round_table] = {"games": 32}
    if any(map(searches, [*config.evaluation.opponents, *[config.fixed] * (config.learn != "both")])):
        sizes["evaluation"] = {"count": 2, "deals": 10, "final_deals": 200}
    return sizes
