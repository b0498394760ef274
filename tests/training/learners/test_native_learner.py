"""The native learner's mathematics, and the games that it learns from."""

import numpy as np
import pytest
import torch

import belote_agents
from belote_agents.baselines.kernels import BASIC, HEURISTIC, RANDOM
from belote_agents.networks.policy import NumpyNetwork
from belote_agents.table.kernels import LEARNER, SNAPSHOT, baseline_code
from belote_env import Views
from belote_env.backends.cpu import CPU
from belote_env.encoding.raw import layout_of
from belote_env.engine.state import BIDDING, PLAYING
from belote_env.game.raw import deal_from
from belote_training import train
from belote_training.learners.games import TrainingGames
from belote_training.learners.native.actor_critic import ActorCritic
from belote_training.learners.native.round import Round
from belote_training.learners.native.stages import Distillation
from belote_training.learners.policies import build_actor, export_policy
from belote_training.learners.pool import SnapshotPool
from belote_training.models import losses
from belote_training.models.muon import Muon, orthogonalised
from belote_training.models.ranks import Ranks
from belote_training.run.settings import build_config
from tiny_runs import train_tiny


def column(*values):
    return torch.tensor(values)[:, None]


def test_each_side_is_credited_with_its_own_result():
    mover, ended = column(0, 1, 2, 3, 1), column(0, 0, 1, 0)
    advantage = losses.advantages(torch.zeros(5, 1), column(0.0, 0.0, 1.0, 0.0), ended, mover, gae_lambda=1.0)
    assert advantage[:, 0].tolist() == [1, -1, 1, 0]


def test_advantages_bootstrap_across_sides_but_not_across_endings():
    value, mover = column(0.1, -0.4, 0.9), column(0, 1, 0)  # Side 0 stands at 0.1, 0.4, then 0.9.
    running = losses.advantages(value, column(0.0, 0.0), column(0, 0), mover, gae_lambda=0.5)
    assert running[:, 0].tolist() == pytest.approx([0.3 + 0.5 * 0.5, -0.5])
    ending = losses.advantages(value, column(1.0, 0.0), column(1, 0), mover, gae_lambda=0.5)
    assert ending[:, 0].tolist() == pytest.approx([0.9, -0.5])


def test_sampling_follows_the_policy_and_is_always_legal():
    mask = torch.tensor([0, 1, 0, 1, 1, 0], dtype=torch.int8).expand(1001, -1)
    uniform = torch.linspace(0, 1, 1001)
    logits = torch.tensor([9, 0.2, 9, 0.5, 0.3, 9]).log().expand(1001, -1)
    actions, _ = losses.sample(losses.log_chances(logits, mask), mask, uniform)
    assert (actions.bincount(minlength=6) / 1001).tolist() == pytest.approx([0, 0.2, 0, 0.5, 0.3, 0], abs=0.002)
    broken, _ = losses.sample(torch.full((1001, 6), torch.nan), mask, uniform)
    assert set(broken.tolist()) <= {1, 3, 4}


def test_rollout_error_ignores_card_luck_and_illegal_actions():
    margins, mask = torch.tensor([[10.0, 4.0, 0.0]]), torch.tensor([[1, 1, 0]])
    exact = losses.log_chances(margins / losses.POINTS_PER_LOGIT, mask)
    assert losses.play_out_error(exact, (margins + 100) * mask).item() == pytest.approx(0, abs=1e-6)
    assert losses.play_out_error(exact, -margins).item() > 0.01


@pytest.mark.parametrize("shape", [(2, 16, 64), (2, 64, 16)])
def test_muon_evens_out_singular_values(shape):
    torch.manual_seed(0)
    singular_values = torch.linalg.svdvals(orthogonalised(torch.randn(shape) * 1e-3))
    assert singular_values.min() > 0.6 and singular_values.max() < 1.3


def test_a_dead_units_momentum_reaches_zero_before_its_square_is_subnormal():
    torch.manual_seed(0)
    weight = torch.nn.Parameter(torch.randn(64, 64))
    optimizer = Muon([weight], torch.float32)
    for step in range(400):
        weight.grad = torch.randn(64, 64)
        weight.grad[0] *= step == 0
        optimizer.step(0.001)
        momentum = optimizer.state()["momentum/0"][0]
        assert momentum[momentum != 0].square().min() >= torch.finfo(torch.float32).tiny
    assert not momentum[0].any() and momentum[1:].all()


def test_small_weights_move_as_under_pytorchs_adam_and_go_on_from_its_state():
    torch.manual_seed(0)
    ours, theirs = ([torch.nn.Parameter(torch.ones(5)) for _ in range(2)] for _ in range(2))
    muon, adam = Muon(ours, torch.float32), torch.optim.Adam(theirs, 0.01, betas=(0.9, 0.99))
    for step in range(6):
        for mine, other in zip(ours[: 1 + (step > 3)], theirs, strict=False):  # The second has no gradient at first.
            mine.grad = torch.randn(5) / 10
            other.grad = mine.grad.clone()
        muon.step(0.01), adam.step()
        if step == 2:
            muon = Muon(ours, torch.float32)
            muon.load_state({f"adam/0/{name}": tensor for name, tensor in adam.state[theirs[0]].items()})
    torch.testing.assert_close(ours, theirs)
    assert (torch.stack(ours) != 1).all()


@pytest.mark.parametrize("kind", ["mlp", "residual"])
def test_numpy_runs_the_same_network_as_pytorch(kind):
    config = build_config({"network": {"kind": kind, "hidden": [24] * 5}})
    torch.manual_seed(0)
    actor = build_actor(config)
    for weight in actor.parameters():
        weight.data = (torch.randn_like(weight) / 4).half().float()
    observations = np.random.default_rng(0).integers(2, size=(9, config.encoding.size), dtype=np.int8)
    expected = actor(torch.from_numpy(observations).float()).detach().numpy()
    np.testing.assert_allclose(NumpyNetwork(export_policy(actor, config, {}))(observations), expected, atol=1e-4)


def test_seats_are_shared_out_by_weight():
    opponents = {"self": 2, "snapshots": 1, "basic+pimc": 1}
    settings = {"opponents": opponents, "partners": {"self": 1, "random": 1}, "learn": "play"}
    seats = TrainingGames(build_config(settings), 4000, 0, CPU, Ranks(), allow_code=False).table.seats
    own, rival, partner = (seats[:, seat].tolist() for seat in range(3))
    heuristic = baseline_code(HEURISTIC)
    assert own == [[heuristic, LEARNER]] * 4000
    shares = [rival.count(pair) for pair in ([heuristic, LEARNER], [heuristic, SNAPSHOT], [baseline_code(BASIC), 0])]
    assert shares == pytest.approx([2000, 1000, 1000], abs=100)
    assert partner.count([baseline_code(RANDOM)] * 2) == pytest.approx(2000, abs=100)


def start_games(ranks=None, **settings):
    config = build_config({"learner": "native", "network": {"suit_order": "absolute"}, **settings})
    games = Round(
        TrainingGames(config, 8, layout_of(config.encoding), CPU, ranks or Ranks(), allow_code=False),
        40,
        config.encoding,
    )
    games.begin()
    return games


def deals_in(games):
    return [deal_from(games.games.table.states, game) for game in range(games.games.count)]


def finished_by_basic(deal):
    while not deal.is_over:
        deal.apply(belote_agents.make("basic").act(deal.view(deal.to_act)))
    return deal


def blurred_margin(deal, blur):
    """Side 0's, under the standard rules."""
    if deal.taker is None:
        return 0
    takers, pair = deal.taker % 2, {8 * deal.trump + 5, 8 * deal.trump + 6}
    holders = {(trick.leader + at) % 4 for trick in deal.tricks for at, card in enumerate(trick.cards) if card in pair}
    belote = 20 * (-1) ** (holders.pop() - takers) if len(holders) == 1 else 0
    points = np.clip([min(deal.points[takers], 162) + int(step * blur / 6) for step in range(-6, 7)], 0, 162)
    leads = 2 * points - 162 + belote
    margins = np.where(leads >= 0, leads, -162 - abs(belote)) * (-1) ** takers
    capot_bonus = deal.scores[0] - deal.scores[1] - margins[6] if 252 in deal.points else 0
    return margins.mean() + capot_bonus


def test_rewards_and_rollouts_match_the_same_deals_played_slowly():
    games, basic = start_games(opponents={"self": 1, "basic": 1}), belote_agents.make("basic")
    expected = [np.subtract(*finished_by_basic(deal).scores) / 162 for deal in deals_in(games)]
    for tick in range(games.horizon):
        assert games.mask[tick].sum(-1).min() > 1
        games.play_out_options(tick, BASIC, seed=1)
        deal = deals_in(games)[tick % games.games.count]
        for action in deal.legal_actions():
            trial = deal.copy()
            trial.apply(action)
            margin = blurred_margin(finished_by_basic(trial), blur=max(0, 26 - len(deal.plays)))
            assert games.action_value[tick, tick % games.games.count, action] == pytest.approx(
                margin * (-1) ** deal.to_act
            )
        games.action[tick] = torch.tensor([basic.act(deal.view(deal.to_act)) for deal in deals_in(games)])
        games.play(tick)
    assert games.reward[games.ended.argmax(0), range(games.games.count)].tolist() == pytest.approx(expected)


@pytest.mark.parametrize(("learn", "phase"), [("bidding", BIDDING), ("play", PLAYING)])
def test_the_learner_meets_only_its_own_phase(learn, phase):
    games = start_games(learn=learn)
    for tick in range(games.horizon):
        assert (games.games.table.states["phase"] == phase).all()
        games.action[tick] = games.mask[tick].argmax(-1)
        games.play(tick)


def test_ranks_draw_different_deals():
    first, second = (deals_in(start_games(Ranks(rank, 2))) for rank in range(2))
    assert not {deal.deck for deal in first} & {deal.deck for deal in second}


def test_a_short_warm_start_learns_and_can_be_distilled(tmp_path):
    settings = {
        "learner": "native",
        "steps": 60_000,
        "threads": 1,
        "network": {"hidden": [64], "critic_hidden": [8]},
        "warm_start": {"share": 1.0, "teacher": "basic", "batch": 512},
        "ppo": {"games": 256, "horizon": 8},
        "evaluation": {"opponents": ["random"], "count": 1, "deals": 2, "final_deals": 400},
    }
    teacher = train(tmp_path / "teacher", settings, quiet=True)
    assert teacher.margins["random"].ci95[0] > 20
    settings["warm_start"]["teacher"] = str(teacher.policy)
    assert train(tmp_path / "student", settings | {"steps": 30_000}, quiet=True).margins["random"].ci95[0] > 20


@pytest.mark.parametrize("episode", ["deal", "match"])
@pytest.mark.parametrize("name", ["pretrained-v2", "pretrained-v3"])
def test_a_teacher_reads_its_own_encoding(name, episode):
    settings = {"episode": episode, "ppo": {"games": 8}, "warm_start": {"teacher": name}}
    config = build_config({"learner": "native", **settings})
    actor_critic = ActorCritic(config, SnapshotPool(config.pool), Ranks(), False)
    stage, teacher = Distillation(config, actor_critic), belote_agents.make(name)
    actor_critic.round.begin()
    with torch.no_grad():
        stage._label(0, 1)
    deals = [deal_from(actor_critic.round.games.table.states, game) for game in range(8)]
    views = Views([deal.view(deal.to_act) for deal in deals])
    labelled = views.absolute(actor_critic.round.action_value[0].argmax(1).numpy(), config.encoding)
    chances = teacher.probabilities(views)
    assert (chances[range(8), labelled] > chances.max(1) - 0.05).all()


def test_a_teacher_that_cannot_be_used_is_refused(tmp_path):
    with pytest.raises(ValueError, match="teacher must be"):
        train_tiny(tmp_path / "run", "native", warm_start={"teacher": "pimc"})
    assert not (tmp_path / "run").exists()
