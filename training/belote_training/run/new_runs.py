"""The settings of a new run: the user's own, over the starting policy's, over the defaults."""

import os
from collections.abc import Mapping
from typing import Any

from belote_agents.networks.policy import knows_no_trump
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.protocol.traits import require_game
from belote_agents.registry.specs import baseline_kind, policy_file_of, searches, single_specs
from belote_training.run.config import SELF, SNAPSHOTS, TrainConfig
from belote_training.run.settings import build_config, by_dotted_name, defaults_for, game_named, merge
from belote_training.run.source_policies import game_of_policy, network_of, starting_policy, suits_policy
from belote_training.run.unread import for_other_learners, refuse_unread, unread_by


def new_config(given: Mapping[str, Any]) -> TrainConfig:
    """Validated settings for a new run, which reads every one of those that are given."""
    # This comes first, because a missing --learner explains most other mistakes.
    if given.get("learner", "iteration") == "iteration":
        refuse_unread(list(by_dotted_name(given)), [for_other_learners("iteration")])
    spec = given.get("start_from")
    policy = starting_policy(spec, game_named(given)) if isinstance(spec, str) else None
    settings = given if policy is None else merge(_inherited(policy, given), given)
    settings = settings if policy is None else merge(_fine_tuning(policy, build_config(settings), given), settings)
    config = build_config(merge(_sizes_for_search_bots(build_config(settings)), settings))
    if policy is not None:
        _require_same_task(policy, config)
    refuse_unread(_chosen(given), unread_by(config.model_dump(exclude_none=True)))
    if config.learner == "iteration" and config.iteration.rollouts != "copy" and not _can_play_itself_out(config):
        raise ValueError(
            "The network can play deals out only if it is a suits network, and every other player is a baseline or a "
            "suits policy. Set iteration.rollouts to copy."
        )
    _refuse_options("start_from", config.start_from)
    if config.learner == "native" and policy_file_of(config.teacher, config.game_rules.game):
        _refuse_options("warm_start.teacher", config.teacher)
    return config


def _chosen(given: Mapping[str, Any]) -> list[str]:
    """The settings that someone chose. A run's config.toml also lists its learner's defaults."""
    keys, others = by_dotted_name(given), for_other_learners(given.get("learner", "iteration"))
    usual = by_dotted_name(defaults_for(given)) if "version" in given else {}
    return [key for key, value in keys.items() if others.covers(key) or usual.get(key) != value]


def _refuse_options(name: str, spec: str | None) -> None:
    if spec is not None and "=" in spec and not os.path.exists(spec):  # noqa: PTH110
        policy, _, options = spec.rpartition(":")
        raise ValueError(f"{name} takes only the weights of {policy}, so {options} would change nothing. Leave it out.")


def _inherited(policy: PolicyFile, given: Mapping[str, Any]) -> dict[str, Any]:
    """A starting policy brings its network and its task."""
    spec, network = given["start_from"], network_of(policy)
    asked = given["network"] if isinstance(given.get("network"), Mapping) else {}
    if (network["encoding"], asked.get("encoding")) == ("per_suit", "situated") and not policy.architecture.is_custom:
        network["encoding"] = "situated"  # It only adds inputs, which start with no effect.
    for name, value in network.items():
        if asked.get(name, value) != value:
            raise ValueError(f"network.{name} is {value!r} in {spec}, not {asked[name]!r}. Leave it out.")
    critic = {} if policy.architecture.kind == "suits" else {"critic_hidden": network["hidden"]}
    part = {} if policy.learned == "both" else {"learn": policy.learned, "fixed": _other_half(policy, spec)}
    return {"network": network | critic, **game_of_policy(policy), **part}


def _fine_tuning(policy: PolicyFile, config: TrainConfig, given: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that train from nothing would first undo what the policy knows."""
    stages: dict[str, Any] = {"learning_rate": 0.001}
    if _can_play_itself_out(config) and not {"iteration.copy_hidden", "iteration.teacher_steps"} & set(
        by_dotted_name(given)
    ):
        stages = {"rollouts": "network", "learning_rate": 0.002, "batch": 8192}
    if knows_no_trump(policy) or not any(
        rules.no_trump for rules in config.rule_shares
    ):  # Otherwise the teacher shows it the new strains.
        stages["guided_steps"] = 0
    return {"warm_start": {"share": 0.1}, "iteration": stages}


def _can_play_itself_out(config: TrainConfig) -> bool:
    seated = [*config.opponents, *config.partners, *([] if config.learn == "both" else [config.fixed_part])]
    others = [half for spec in seated if spec not in (SELF, SNAPSHOTS) for half in single_specs(spec)]
    are_compiled = (baseline_kind(spec) is not None or suits_policy(spec, config.game_rules.game) for spec in others)
    return config.network.kind == "suits" and all(are_compiled)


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
    fixed = [] if config.learn == "both" else [config.fixed]
    seated = [*config.opponents, *config.partners, *fixed, config.teacher]
    sizes: dict[str, Any] = {"ppo": {"games": 32}, "iteration": {"games": 32}} if any(map(searches, seated)) else {}
    if any(map(searches, [*config.evaluation.opponents, *fixed])):
        sizes["evaluation"] = {"count": 2, "deals": 10, "final_deals": 200}
    return sizes
