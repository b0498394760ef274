"""The JAX environment: BatchEnv's games, Pgx's conventions, and input that jitted code cannot refuse."""

import subprocess
import sys
from functools import partial
from itertools import count, islice

import numpy as np
import pytest

import belote_env
from belote_env import BatchEnv, Deal

jax = pytest.importorskip("jax")
jnp = jax.numpy
ENV, GAMES = belote_env.jax.make(), 32
PUBLIC = ("current_player", "observation", "rewards", "terminated", "truncated", "legal_action_mask")
STEP, STEP_AND_RESET = jax.jit(jax.vmap(ENV.step)), jax.jit(jax.vmap(ENV.step_and_reset))


def keys(seed, shape=GAMES):
    return jax.random.split(jax.random.key(seed), shape)


def dealt(seed=0):
    return jax.vmap(ENV.init)(keys(seed))


def any_legal(mask, rng):
    return (np.asarray(mask) * (1 + rng.random(mask.shape))).argmax(-1)


def played(moves, seed=0):
    state, rng = dealt(seed), np.random.default_rng(seed)
    for _ in range(moves):
        state = STEP(state, any_legal(state.legal_action_mask, rng))
    return state


def same(first, second):
    return all(map(partial(np.array_equal, equal_nan=True), jax.tree.leaves(first), jax.tree.leaves(second)))


def rows(state, index):
    return jax.tree.map(lambda each: np.asarray(each)[index], state)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"episode": "match", "rules": {"target": 200}, "reward": "win", "encoding": "history"},
        {"reward": "trick", "encoding": "per_suit", "suit_order": "sorted"},
        {"rules": "ffb-declarations", "encoding": "situated", "suit_order": "trump_first"},
        {"rules": "contree", "episode": "match", "reward": "trick", "encoding": "situated", "suit_order": "sorted"},
        {"rules": "colver", "encoding": "per_suit"},
    ],
)
def test_it_plays_the_games_of_a_batch(options):
    env, batch, rng = belote_env.jax.make(**options), BatchEnv(8, seed=3, **options), np.random.default_rng(0)
    step, endings = batch.reset(), 0
    state = env.restore(batch.snapshot())
    plain, restarting, critic = (jax.jit(jax.vmap(each)) for each in (env.step, env.step_and_reset, env.critic_state))
    for _ in range(200):
        assert np.array_equal(state.observation, step.observation)
        assert np.array_equal(state.legal_action_mask, step.action_mask)
        assert np.array_equal(state.current_player, step.to_act)
        assert np.array_equal(state.rewards, np.tile(step.reward, 2))
        assert np.array_equal(state.terminated, step.terminated)
        assert np.array_equal(critic(state), batch.state())
        actions = any_legal(step.action_mask, rng)
        step, last, state = batch.step(actions), plain(state, actions), restarting(state, actions)
        assert np.array_equal(np.asarray(last.observation)[step.done], step.final_observation[step.done])
        assert same(rows(last, ~step.done), rows(state, ~step.done))
        assert np.array_equal(last.rewards, state.rewards)
        endings += step.done.sum()
    assert endings >= 4
    assert np.array_equal(batch.restore(env.snapshot(state)).observation, step.observation)


def test_a_key_names_the_deck_and_the_dealer():
    batch = BatchEnv(GAMES)
    batch.restore(ENV.snapshot(dealt()))
    deals = [batch.deal(game) for game in range(GAMES)]
    assert len({deal.deck for deal in deals}) == GAMES and {deal.dealer for deal in deals} == {0, 1, 2, 3}
    assert same(ENV.init(keys(0)[5]), rows(dealt(), 5)) and not same(dealt(1), dealt())
    assert same(ENV.init(jax.random.PRNGKey(7)), ENV.init(jax.random.key(7)))


def test_the_state_has_the_types_of_pgx():
    import pgx

    ours, theirs = ENV.init(keys(0)[0]), jax.eval_shape(pgx.make("tic_tac_toe").init, keys(0)[0])
    for name in (*PUBLIC, "_step_count"):
        assert getattr(ours, name).dtype == getattr(theirs, name).dtype
    assert (ours.observation.shape, ours.legal_action_mask.shape) == (ENV.observation_shape, (ENV.num_actions,))
    assert ours.rewards.tolist() == [0] * ENV.num_players and ours._step_count == 0 and not ours.terminated
    assert (played(3)._step_count == 3).all()


def test_an_ended_game_takes_any_action_and_pays_nothing():
    ended = played(40)
    assert ended.terminated.all() and ended.legal_action_mask.all() and (ended.current_player >= 0).all()
    assert same(STEP(ended, np.arange(GAMES)), ended.replace(rewards=jnp.zeros_like(ended.rewards)))
    fresh = STEP_AND_RESET(ended, np.arange(GAMES))
    assert not fresh.terminated.any() and not fresh.rewards.any() and (fresh.observation[:, :32].sum(1) == 5).all()


def test_a_game_that_a_wrapper_truncates_stays_as_it_is():
    stopped = played(5).replace(truncated=jnp.ones(GAMES, bool))
    assert same(STEP(stopped, stopped.legal_action_mask.argmax(1)), stopped)


def test_a_match_in_which_all_pass_is_truncated():
    env = belote_env.jax.make(episode="match", encoding="history", max_throw_ins=2)
    state = env.init(keys(0)[0])
    for _ in range(16):
        assert not state.truncated
        state = env.step(state, 32)
    assert state.truncated and not state.terminated and env.step(state, 0).truncated


def test_nested_maps_and_a_scan_play_as_single_steps_do():
    def whole_deal(key):
        def move(state, _):
            state = ENV.step(state, ENV.num_actions - 1 - state.legal_action_mask[::-1].argmax())
            return state, state.rewards

        return jax.lax.scan(move, ENV.init(key), length=40)

    ends, rewards = jax.jit(jax.vmap(jax.vmap(whole_deal), out_axes=1))(keys(2, (2, 3)))
    assert ends.terminated.all() and same(rows((ends, rewards), (2, 1)), whole_deal(keys(2, (2, 3))[1, 2]))
    first = ENV.init(keys(0)[0])
    both = jax.vmap(ENV.step, (None, 0))(first, jnp.array([32, 32 + first.legal_action_mask[33:].argmax() + 1]))
    assert same(rows(both, 0), ENV.step(first, 32)) and not same(rows(both, 1), rows(both, 0))


def test_stepping_leaves_the_earlier_state_alone():
    state = played(6)
    before = jax.tree.map(np.array, state)
    jax.block_until_ready([STEP(state, state.legal_action_mask.argmax(1)), STEP_AND_RESET(state, np.zeros(GAMES, int))])
    assert same(state, before)


def test_the_way_that_other_devices_take_plays_the_same(monkeypatch):
    expected = played(12), jax.vmap(ENV.critic_state)(played(12))
    monkeypatch.setattr(jax.lax, "platform_dependent", lambda *arguments, cpu, default: default(*arguments))
    jax.clear_caches()
    try:
        assert "pure_callback" in str(jax.make_jaxpr(ENV.init)(keys(0)[0]))
        assert same((played(12), jax.vmap(ENV.critic_state)(played(12))), expected)
    finally:
        jax.clear_caches()


def test_pgx_can_deal_again():
    from pgx.experimental import act_randomly, auto_reset

    step, state, endings = jax.jit(jax.vmap(auto_reset(ENV.step, ENV.init))), dealt(), 0
    for number in range(80):
        actions = act_randomly(jax.random.key(number), state.legal_action_mask)
        plain, state = STEP(state, actions), step(state, actions, keys(number + 1))
        assert np.array_equal(state.rewards, plain.rewards) and np.array_equal(state.terminated, plain.terminated)
        assert np.array_equal(state._step_count == 0, state.terminated) and np.isfinite(state.rewards).all()
        endings += state.terminated.sum()
    assert endings >= 2 * GAMES


def exact_value(deal, side):
    if deal.is_over:
        return (deal.scores[side] - deal.scores[1 - side]) / 162
    values = [exact_value(after(deal, action), side) for action in deal.legal_actions()]
    return max(values) if deal.to_act % 2 == side else min(values)


def after(deal, action):
    deal = deal.copy()
    deal.apply(action)
    return deal


def endings_with_a_wrong_card():
    """Deals with two tricks left, each with the best card to lead."""
    for slot in count():
        deal = Deal.from_seed(1, slot)
        while len(deal.plays) < 24:
            deal.apply(deal.legal_actions()[-1])
        (worst, _), (best, card) = sorted(
            (exact_value(after(deal, a), deal.to_act % 2), a) for a in deal.legal_actions()
        )
        if best - worst > 0.2:
            yield deal, card


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["muzero_policy", "gumbel_muzero_policy"])
def test_mctx_finds_the_best_card_of_an_ending(policy):
    import mctx

    deals, best_cards = zip(*islice(endings_with_a_wrong_card(), 8), strict=True)
    batch, games, zeros = BatchEnv(8), jnp.arange(8), jnp.zeros(8)
    batch.reset(positions=deals)
    state = ENV.restore(batch.snapshot())

    def expand(_parameters, _key, actions, state):
        mover, state = state.current_player, jax.vmap(ENV.step)(state, actions)
        discount = jnp.where(state.terminated, 0.0, jnp.where(state.current_player % 2 == mover % 2, 1.0, -1.0))
        logits, reward = jnp.where(state.legal_action_mask, 0, -1e9), state.rewards[games, mover]
        return mctx.RecurrentFnOutput(reward=reward, discount=discount, prior_logits=logits, value=zeros), state

    root = mctx.RootFnOutput(prior_logits=jnp.where(state.legal_action_mask, 0, -1e9), value=zeros, embedding=state)
    search = partial(getattr(mctx, policy), (), recurrent_fn=expand, num_simulations=100, max_depth=10)
    found = jax.jit(search)(keys(0)[0], root, invalid_actions=~state.legal_action_mask)
    assert np.isfinite(found.search_tree.children_rewards).all()
    assert (found.action_weights.argmax(1) == np.array(best_cards)).sum() >= 7  # Its values are means, not exact.


@pytest.mark.parametrize("step", [STEP, STEP_AND_RESET])
def test_an_illegal_action_ends_its_own_game_with_no_score(step):
    state = played(8)
    legal = np.asarray(state.legal_action_mask.argmax(1), np.int32)
    actions = legal.copy()
    actions[:6] = [state.legal_action_mask[0].argmin(), -1, 37, 64 + legal[3], 2**31 - 1, -(2**31)]
    moved = step(state, actions)
    assert np.isnan(moved.rewards[:6]).all() and moved.terminated[:6].all()
    assert same(rows(moved, slice(6, None)), rows(step(state, legal), slice(6, None)))
    assert np.isfinite(step(moved, moved.legal_action_mask.argmax(1)).rewards).all()


def test_a_wide_action_does_not_wrap_round_to_a_legal_one():
    state = ENV.init(keys(0)[0])
    assert np.isnan(ENV.step(state, 2**32 + 32).rewards).all()
    with jax.enable_x64():
        assert np.isnan(ENV.step(state, jnp.int64(2**32 + 32)).rewards).all()
        assert not ENV.step(state, jnp.int64(32)).rewards.any()


def damaged_games():
    games, rng = np.asarray(played(10)._game), np.random.default_rng(0)
    bits = np.unpackbits(games[0].view(np.uint8))
    flipped = np.packbits(bits ^ np.eye(len(bits), dtype=np.uint8), axis=1).view(np.uint32)
    noise = rng.integers(0, 2**32, (20, *games.shape), np.uint32)
    others = [np.where(noise % 4 == 0, np.roll(games, 1, 0), games), noise, games // 2, np.roll(games, 2, 1)]
    others += [np.zeros_like(games), ~np.zeros_like(games), games >> 8 << 8]
    others += [np.asarray(jax.vmap(belote_env.jax.make("ffb").init)(keys(0))._game)]
    return np.concatenate([flipped, *(each.reshape(-1, games.shape[1]) for each in others)])


@pytest.mark.parametrize("step", [STEP, STEP_AND_RESET])
def test_a_damaged_state_gives_no_score_and_never_heals(step):
    games = damaged_games()
    state = rows(played(10), np.zeros(len(games), int)).replace(_game=games)
    for action in (state.legal_action_mask[0].argmax(), 32):
        state = step(state, np.full(len(games), action))
        assert np.isnan(state.rewards).all() and state.terminated.all() and not state.observation.any()
    assert not jax.vmap(ENV.critic_state)(state).any()
    with pytest.raises(ValueError, match="game 0 is damaged"):
        ENV.snapshot(state)


def test_damaged_public_fields_cannot_make_an_action_legal():
    state = played(10)
    lying = state.replace(legal_action_mask=~state.legal_action_mask, current_player=state.current_player + 99)
    assert np.isnan(STEP(lying, lying.legal_action_mask.argmax(1)).rewards).all()
    assert not jax.vmap(ENV.critic_state)(lying).any()


def test_hidden_cards_change_nothing_that_the_mover_is_shown():
    from belote_agents import sample_deals

    batch, worlds = BatchEnv(GAMES), BatchEnv(GAMES)
    for moves in (0, 14):
        state = played(moves)
        batch.restore(ENV.snapshot(state))
        worlds.reset(positions=[sample_deals(view, 1, seed=1)[0] for view in batch.views()])
        other = ENV.restore(worlds.snapshot())
        for name in ("observation", "legal_action_mask", "current_player"):
            assert np.array_equal(getattr(state, name), getattr(other, name))
        assert not same(*map(jax.vmap(ENV.critic_state), (state, other)))


def test_any_seat_can_be_observed():
    state, batch = played(14), BatchEnv(GAMES)
    batch.restore(ENV.snapshot(state))
    hands = jax.vmap(ENV.observe, (None, 0))(rows(state, 0), jnp.arange(5))[:, :32]
    assert [tuple(np.flatnonzero(hand)) for hand in hands] == [*batch.deal(0).hands, ()]
    assert np.array_equal(jax.vmap(ENV.observe)(state, state.current_player), jax.vmap(ENV.observe)(state))


def test_what_tracing_can_see_is_refused():
    state, one, other = dealt(), rows(dealt(), 0), BatchEnv(2, suit_order="sorted")
    other.reset()
    for call, cause in [
        (lambda: ENV.step(state, np.zeros(GAMES, int)), "jax.vmap"),
        (lambda: ENV.step(one, 32.0), "one integer, not float"),
        (lambda: ENV.step(one, jnp.zeros(2, int)), "one integer"),
        (lambda: ENV.step(one.observation, 32), "Expected a State"),
        (lambda: ENV.step(one.replace(_game=one._game.astype("f4")), 32), "shape or type"),
        (lambda: ENV.step(one.replace(_game=one._game[1:]), 32), "shape or type"),
        (lambda: belote_env.jax.make(suit_order="sorted").step(one, 32), "same options"),
        (lambda: ENV.restore(other.snapshot()), "same options"),
        (lambda: ENV.restore(other), "takes a Snapshot"),
        (lambda: ENV.snapshot(played(40)), "has ended"),
        (lambda: belote_env.jax.make(encoding="compat"), "compact"),
    ]:
        with pytest.raises(ValueError, match=cause):
            call()


def test_debugging_nans_stops_at_an_illegal_action():
    state = ENV.init(keys(0)[0])
    with jax.debug_nans(True):
        ENV.step(state, 32)
        with pytest.raises(FloatingPointError):
            jax.jit(ENV.step)(state, 0)


def test_without_jax_the_error_names_the_extra():
    code = "import sys; sys.modules['jax'] = None; import belote_env; belote_env.jax"
    assert 'pip install ".[jax]"' in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
