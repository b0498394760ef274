"""The players that a run's settings name. Every learner seats them alike."""

from collections import defaultdict
from collections.abc import Mapping

from belote_agents.registry.specs import split_spec
from belote_agents.table.players import Player, enter
from belote_agents.table.seating import FALLBACK, OPPONENTS, PARTNER, Half
from belote_training.learners.config import SELF, SNAPSHOTS, TrainConfig

Mixes = dict[int, list[tuple[tuple[Half, Half], float]]]
"""For each role, who bids and who plays the cards in each choice, with its weight."""


def mixes_of(config: TrainConfig, own: Mapping[str, Half], allow_code: bool) -> Mixes:
    """`own` says who stands for `self` and for `snapshots`."""
    weights = {OPPONENTS: config.opponents}
    weights |= {} if list(config.partners) == [SELF] else {PARTNER: config.partners}
    weights |= {} if config.learn == "both" else {FALLBACK: {SELF: 1.0}}
    halves = {spec: _halves(config, spec) for mix in weights.values() for spec in mix}
    duties = defaultdict[str, set[str]](set)
    for pair in halves.values():
        for half, duty in zip(pair, ("bidding", "play"), strict=True):
            duties[half].add(duty)
    players = dict(own) | {
        spec: _entered(spec, config, "both" if len(asked) > 1 else min(asked), allow_code)
        for spec, asked in duties.items()
        if spec not in own
    }
    return {
        role: [((players[halves[spec][0]], players[halves[spec][1]]), weight) for spec, weight in mix.items()]
        for role, mix in weights.items()
    }


def _halves(config: TrainConfig, spec: str) -> tuple[str, str]:
    if spec not in (SELF, SNAPSHOTS):
        return split_spec(spec)[0], split_spec(spec)[-1]
    return (
        config.fixed_part if config.learn == "play" else spec,
        config.fixed_part if config.learn == "bidding" else spec,
    )


def _entered(spec: str, config: TrainConfig, duty: str, allow_code: bool) -> Player:
    return enter(spec, config.game_rules, duty=duty, allow_code=allow_code)
