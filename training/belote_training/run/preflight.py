"""Checks that run before a folder is created, so that a mistake leaves nothing behind."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.protocol.agent import Agent, act_batch, reset
from belote_agents.protocol.traits import only_game, require_game, traits_of
from belote_agents.registry.making import make
from belote_agents.registry.specs import built_in_spec, policy_file_of, policy_path, runs_code, searches
from belote_env import Deal, Rules, Views
from belote_env.errors import UnknownNameError
from belote_training.run.config import SELF, SNAPSHOTS, TrainConfig, without_unread
from belote_training.run.settings import build_config, chosen_learner, merge


def starting_policy(spec: str, game: str, network: Mapping[str, Any] | None = None) -> PolicyFile:
    """Settings that describe the network of `pretrained-v1` were written when `pretrained` meant it, and still do."""
    if network and spec.strip().lower() == "pretrained" and not policy_path(spec) and game == Rules.game:
        newest, first = starting_policy(spec, game), starting_policy("pretrained-v1", game)
        return first if _misfits(newest, network) and not _misfits(first, network) else newest
    path = policy_file_of(spec, game)
    if path is None:
        raise ValueError(f"start_from must be a policy file, a run folder or pretrained; {spec!r} is none of these.")
    policy = PolicyFile.load(path)
    require_game(spec, policy.rules.game, game)
    return policy


def _network_of(policy: PolicyFile) -> dict[str, Any]:
    return {
        "kind": policy.architecture.kind,
        "hidden": list(policy.architecture.hidden),
        "encoding": policy.encoding.name,
        "suit_order": policy.encoding.suit_order,
    }


def _misfits(policy: PolicyFile, network: Mapping[str, Any]) -> list[str]:
    return [name for name, value in _network_of(policy).items() if network.get(name, value) != value]


def _sizes_for_search_bots(config: TrainConfig) -> dict[str, Any]:
    """At the usual sizes, one iteration or evaluation with a search bot would outlast the whole budget."""
    fixed = [] if config.learn == "both" else [config.fixed]
    seated = [*config.opponents, *config.partners, *fixed, config.teacher]
    sizes: dict[str, Any] = {"ppo": {"games": 32}, "iteration": {"games": 32}} if any(map(searches, seated)) else {}
    if any(map(searches, [*config.evaluation.opponents, *fixed])):
        sizes["evaluation"] = {"count": 2, "deals": 10, "final_deals": 200}
    return sizes


def new_config(settings: Mapping[str, Any]) -> TrainConfig:
    """Validated settings for a new run. A starting policy brings its own network."""
    settings = {**settings, "learner": chosen_learner(settings)}
    settings = merge(_sizes_for_search_bots(build_config(settings)), settings)
    config = build_config(settings)
    if config.start_from is None:
        return config
    given = settings.get("network", {})
    policy = starting_policy(config.start_from, config.game_rules.game, given)
    network = _network_of(policy)
    if misfits := _misfits(policy, given):
        name = misfits[0]
        raise ValueError(
            f"network.{name} is {network[name]!r} in {config.start_from}, not {given[name]!r}. Leave it out."
        )
    critic = {} if policy.architecture.kind == "suits" else {"critic_hidden": network["hidden"]}
    # The rate that trains from nothing would first undo what the policy knows.
    inherited = {"network": network | critic, "warm_start": {"share": 0.1}, "iteration": {"learning_rate": 0.001}}
    return build_config(merge(inherited, settings))


def check_agents(config: TrainConfig, *, allow_code: bool) -> None:
    outside = [spec for spec in config.agent_specs if runs_code(spec)]
    outside += [config.network.kind] if config.architecture.is_custom else []
    if outside and not allow_code:
        raise ValueError(
            f"These settings run outside code: {', '.join(outside)}. "
            "If you trust it, pass --allow-code (allow_code=True in Python)."
        )
    for spec in config.agent_specs:
        try:
            agent = make(spec, allow_code=allow_code, allow_cheating=True)
        except UnknownNameError as error:
            if spec in (*config.opponents, *config.partners) and error.kind == "agent":
                raise ValueError(f"{error} Opponents and partners may also be {SELF} or {SNAPSHOTS}.") from error
            raise
        require_game(spec, only_game(agent), config.game_rules.game)
        if traits_of(agent).cheats:
            raise ValueError(f"{spec} cheats: it sees every hand, and training seats no such agent. Choose another.")
        if runs_code(spec):
            _require_a_move(
                spec, agent, config.game_rules, bids=not (spec == config.fixed and config.learn == "bidding")
            )


def _require_a_move(spec: str, agent: Agent, rules: Rules, *, bids: bool) -> None:
    """Refuse an outside bot that can neither bid nor play a card. One of the two may be all that it is for."""
    deal, failures = Deal.from_seed(0, rules=rules), []
    views = [deal.view(deal.to_act)] * bids
    while deal.trump is None:
        deal.apply(deal.legal_actions()[-1])
    for view in (*views, deal.view(deal.to_act)):
        try:
            reset(agent)
            act_batch(agent, Views([view]))
            return
        except Exception as error:
            failures.append(error)
    cause = f"{type(failures[0]).__name__}: {str(failures[0]).rstrip('.')}"
    raise ValueError(f"{spec} cannot make a move ({cause}). Try it with belote-env check-bot.") from failures[0]


def cautions(config: TrainConfig, given: Mapping[str, Any], folder: Path, *, resumed: bool) -> Iterator[str]:
    """Settings that work, but not as their author may expect."""
    if unread := [name for name in given if name not in without_unread(given, config.learner)]:
        yield f"the {config.learner} learner does not read the settings under {' or '.join(unread)}."
    if config.learn != "both" and not built_in_spec(config.fixed_part):
        pair = f"{folder}+{config.fixed_part}" if config.learn == "bidding" else f"{config.fixed_part}+{folder}"
        yield (
            f"a policy file can name only a built-in bot, so this one will leave the rest to heuristic. "
            f"To play as it was trained and measured, use the spec {pair}"
        )
    if config.start_from is not None and not resumed:
        learned = starting_policy(config.start_from, config.game_rules.game).learned
        if learned not in ("both", config.learn):
            yield f"{config.start_from} learned only the {learned}, so the rest starts from an untrained network."


def teacher_policy(config: TrainConfig) -> PolicyFile:
    """The policy that the native learner's warm start distils."""
    spec = config.warm_start.teacher
    path = policy_file_of(spec, config.game_rules.game)
    if path is None:
        raise ValueError(f"The native learner's teacher must be random, basic, heuristic or a policy, not {spec!r}.")
    policy = PolicyFile.load(path)
    if policy.learned not in ("both", config.learn):
        raise ValueError(
            f"The teacher {spec} learned only the {policy.learned}, so it cannot teach the rest. "
            f"Add --learn {policy.learned}, or choose another."
        )
    if policy.encoding.suit_order != config.network.suit_order:
        raise ValueError(f"The teacher {spec} needs network.suit_order = {policy.encoding.suit_order!r}.")
    return policy
