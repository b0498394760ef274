"""Checking the agents that a run names before its folder is created, so that a mistake leaves nothing behind."""

from belote_agents.protocol.agent import Agent, act_batch, reset
from belote_agents.protocol.traits import only_game, refuse_cheat, require_game
from belote_agents.registry.making import make
from belote_agents.registry.specs import is_team, runs_code
from belote_env import Deal, Rules, Views
from belote_env.errors import UnknownNameError
from belote_training.learners.config import SELF, SNAPSHOTS, TrainConfig


def check_agents(config: TrainConfig, *, allow_code: bool, begins: bool) -> None:
    """An agent to distil is needed only when the run `begins`."""
    start = [config.start_from] if begins and config.start_from and config.distil_share else []
    specs = list(dict.fromkeys(config.agent_specs + start))
    outside = [spec for spec in specs if runs_code(spec)]
    outside += [config.network.kind] if config.architecture.is_custom else []
    if outside and not allow_code:
        raise ValueError(
            f"These settings run outside code: {', '.join(outside)}. "
            "If you trust it, pass --allow-code (allow_code=True in Python)."
        )
    if teams := [spec for spec in (config.fixed, config.teacher, *config.partners) if is_team(spec)]:
        raise ValueError(f"A partner, a teacher or a fixed agent is one bot, not the team {teams[0]}. Name a member.")
    for spec in specs:
        try:
            agent = make(spec, allow_code=allow_code, allow_cheating=True)
        except UnknownNameError as error:
            if spec in (*config.opponents, *config.partners) and error.kind == "agent":
                raise ValueError(f"{error} Opponents and partners may also be {SELF} or {SNAPSHOTS}.") from error
            raise
        refuse_cheat(spec, agent)
        require_game(spec, only_game(agent), config.game_rules.game)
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
