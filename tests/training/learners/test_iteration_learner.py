"""Policy iteration: its labels against the same deals played slowly, and what it learns from them."""

import numpy as np
import pytest
import torch

from belote_agents import make
from belote_agents.baselines.kernels import HEURISTIC
from belote_agents.networks.player_model import player_model, predict
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.pretrained import shipped_file
from belote_agents.table.kernels import LEARNER
from belote_env import Encoding, Views
from belote_env.game.raw import deal_from, records_of
from belote_training import train
from belote_training.learners.iteration.decisions import Decisions, RolloutPlayers
from belote_training.learners.iteration.kernels import NO_TEACHER
from belote_training.learners.iteration.learner import IterationLearner
from belote_training.models import losses
from belote_training.models.ranks import Ranks
from belote_training.run.folder import RunFolder
from belote_training.run.pool import SnapshotPool
from belote_training.run.settings import build_config
from tiny_runs import train_tiny

SMALL = PolicyFile.load(shipped_file("pretrained-small-v1"))
MODEL = player_model(SMALL)


def round_of(teacher=NO_TEACHER, helpers=0, **settings):
    sizes = {"games": 6, "horizon": 40, "blur": 0.0, **settings.pop("iteration", {})}
    config = build_config({"iteration": sizes, "opponents": {"self": 1, "basic": 1}, **settings})
    decisions = Decisions(config, Ranks(), False, helpers)
    decisions.play(MODEL, teacher, make("random"), seed=1)
    return decisions


def lowest_equal(deal, action):
    """The worthless cards of a suit are its 7 and 8, and its 9 outside trumps."""
    ranks = (1,) if action // 8 == deal.trump else (1, 2)
    is_twin = action < 32 and action % 8 in ranks and action - 1 in deal.legal_actions()
    return lowest_equal(deal, action - 1) if is_twin else action


def finished(deal, action, seats, stand_in):
    deal, side = deal.copy(), deal.to_act % 2
    deal.apply(action)
    while not deal.is_over:
        view = deal.view(deal.to_act)
        deal.apply(stand_in(view) if seats[view.seat, 1] == LEARNER else make("basic").act(view))
    return deal.scores[side] - deal.scores[1 - side]


@pytest.mark.parametrize(
    ("teacher", "stand_in"),
    [(HEURISTIC, make("heuristic").act), (NO_TEACHER, lambda view: predict(MODEL, records_of(view)[0]))],
    ids=["teacher", "rollout policy"],
)
def test_every_label_is_the_margin_of_its_own_play_out_or_an_equal_cards(teacher, stand_in):
    decisions, games = round_of(), np.arange(6)
    part = decisions._valued(games, RolloutPlayers((MODEL,), teacher), seed=1)
    for row in range(len(part.worth)):
        deal, seats = deal_from(decisions.positions.reshape(-1), row), decisions.seatings[divmod(row, 40)]
        legal, view = deal.legal_actions(), Views([deal.view(deal.to_act)])
        margins = {action: finished(deal, action, seats, stand_in) for action in legal}
        offered = np.flatnonzero(part.mask[row])
        assert len(offered) == len(legal) > 1
        for encoded in offered:
            action = int(view.absolute([encoded], Encoding("per_suit", "sorted"))[0])
            equals = [other for other in legal if lowest_equal(deal, other) == lowest_equal(deal, action)]
            assert part.worth[row, encoded] in [margins[other] for other in equals]


def test_helpers_change_no_batch():
    alone, helped = (
        list(round_of(helpers=n).batches(RolloutPlayers((MODEL,), NO_TEACHER), 80, seed=2)) for n in (0, 2)
    )
    assert len(alone) == 3 and sum(len(part.mask) for batch in alone for part in batch) == 240
    for (first,), (second,) in zip(alone, helped, strict=True):
        assert all(map(torch.equal, first, second))


def test_the_belief_loss_counts_only_hidden_cards_and_possible_holders():
    possible, held = torch.zeros(2, 1, 3, 32)
    possible[0, :2, 5] = possible[0, :, 6] = held[0, 0, 5] = held[0, 2, 6] = held[0, 1, 7] = 1
    assert losses.holder_error(torch.zeros(1, 3, 32), possible, held) == pytest.approx(np.log(6) / 2)


def test_a_first_try_nears_basic_and_knows_more_of_the_hidden_cards_than_chance(tmp_path):
    evaluation = {"opponents": ["basic"], "count": 1, "deals": 2, "final_deals": 1000}
    settings = {"steps": 80_000, "threads": 1, "iteration": {"games": 256}, "evaluation": evaluation}
    result = train(tmp_path, settings | {"network": {"kind": "suits", "hidden": [64, 64, 32]}}, quiet=True)
    rows = RunFolder(tmp_path).read_metrics()
    assert result.margins["basic"].margin > -25  # Untrained, it loses over 40.
    assert rows[-1]["belief_loss"] < rows[0]["belief_loss"] - 0.01


class Thrower:
    """Never takes, and gives its best cards away."""

    def act(self, view):
        return self.act_batch(Views([view]))[0]

    def act_batch(self, views):
        return np.where(views.action_mask()[:, 32], 32, (views.action_mask() * (1 + np.arange(37) % 8)).argmax(1))


def test_an_opponents_rollout_policy_learns_its_moves():
    opponent = f"py:{__file__}:Thrower"
    network = {"kind": "mlp", "hidden": [8]}
    config = build_config({"opponents": {opponent: 1}, "network": network, "iteration": {"games": 256}})
    torch.manual_seed(0)
    learner = IterationLearner(config, SnapshotPool(config.pool), Ranks(), allow_code=True)
    for seed in range(12):
        learner.iterate(0.1, seed)
    decisions = learner._decisions
    theirs = np.flatnonzero(decisions.movers == 0)
    copied = [
        np.mean([predict(model, decisions.positions.flat[row]) == decisions.played.flat[row] for row in theirs])
        for model in (each.compiled() for each in learner._rollout_policies)
    ]
    assert copied[1] > 0.75 > 0.6 > copied[0]


def test_the_number_of_threads_changes_no_weight(tmp_path):
    iteration = {"games": 256, "batch": 4096, "guided_steps": 0, "teacher_steps": 0}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("belote_training.learners.iteration.learner._SMALLEST_BATCH", 4096)  # Four parts.
        runs = [train_tiny(tmp_path / f"{n}", "iteration", steps=5000, threads=n, iteration=iteration) for n in (1, 3)]
    assert runs[0].policy.read_bytes() == runs[1].policy.read_bytes()
