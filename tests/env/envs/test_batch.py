import copy
import dataclasses
import multiprocessing
import pickle
from functools import partial

import numpy as np
import pytest

import belote_env
from belote_env import BatchEnv, Deal, IllegalActionError, Match
from belote_env.backends.cpu_kernels import STREAMED_BYTES
from reference import CARDS
from sample_games import allowed, random_actions

FIELDS = ("observation", "action_mask", "to_act", "reward", "terminated", "truncated", "done", "final_observation")
MATCHES = {"episode": "match", "rules": {"target": 200, "tie": "litige"}}


def arrays(step):
    return {field: getattr(step, field) for field in FIELDS}


def play(batch, step, turns):
    rng, steps = np.random.default_rng(0), [step]
    for _ in range(turns):
        steps.append(batch.step(random_actions(steps[-1].action_mask, rng)))
    return steps


def assert_same_steps(first, second):
    for one, other in zip(first, second, strict=True):
        assert [field for field in FIELDS if not np.array_equal(getattr(one, field), getattr(other, field))] == []


def test_a_step_has_the_documented_shapes_and_types():
    batch = BatchEnv(5, seed=1)
    for step in play(batch, batch.reset(), 1):
        assert {field: (array.shape, array.dtype.name) for field, array in arrays(step).items()} == {
            "observation": ((5, 512), "int8"),
            "action_mask": ((5, 37), "int8"),
            "to_act": ((5,), "int64"),
            "reward": ((5, 2), "float32"),
            "terminated": ((5,), "bool"),
            "truncated": ((5,), "bool"),
            "done": ((5,), "bool"),
            "final_observation": ((5, 512), "int8"),
        }


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"rules": "ffb", "reward": "trick", "suit_order": "trump_first"},
        {"reward": "win", "suit_order": "sorted", "encoding": "history"},
        MATCHES | {"reward": "win"},
        MATCHES | {"reward": "trick", "suit_order": "sorted", "encoding": "history"},
    ],
)
def test_slot_0_plays_the_same_games_as_the_aec_env(options):
    batch, env = BatchEnv(3, seed=5, **options), belote_env.env(**options)
    step, rng, endings = batch.reset(), np.random.default_rng(0), 0
    env.reset(seed=5)
    while endings < 3:
        mover, seen = env.agent_selection, env.last()[0]
        assert mover == f"player_{step.to_act[0]}"
        assert np.array_equal(step.observation[0], seen["observation"])
        assert np.array_equal(step.action_mask[0], seen["action_mask"])
        assert np.array_equal(batch.state()[0], env.state())
        actions = random_actions(step.action_mask, rng)
        step = batch.step(actions)
        env.step(actions[0])
        assert step.reward[0].tolist() == pytest.approx([env.rewards["player_0"], env.rewards["player_1"]])
        assert (step.terminated[0], step.truncated[0]) == (env.terminations[mover], env.truncations[mover])
        assert np.array_equal(step.final_observation[0], env.observe(mover)["observation"] * step.done[0])
        if step.done[0]:
            endings += 1
            env.reset()


def test_every_slot_plays_the_same_matches_as_match():
    count, rules = 6, MATCHES["rules"]
    batch, rng = BatchEnv(count, seed=2, **MATCHES), np.random.default_rng(0)
    step, episodes = batch.reset(), [0] * count
    matches = [Match(2, rules, slot=slot) for slot in range(count)]
    while min(episodes) < 2:
        assert list(batch.views()) == [match.view(match.to_act) for match in matches]
        assert [allowed(mask) for mask in step.action_mask] == [match.legal_actions() for match in matches]
        actions = random_actions(step.action_mask, rng)
        step = batch.step(actions)
        for slot, match in enumerate(matches):
            deal = match.deal
            match.apply(actions[slot])
            assert step.reward[slot, 0] == pytest.approx((deal.scores[0] - deal.scores[1]) / 162)
            assert step.done[slot] == match.is_over
            if match.is_over:
                episodes[slot] += 1
                matches[slot] = Match(2, rules, slot=slot, episode=episodes[slot])


@pytest.fixture
def eager_threads(monkeypatch):
    monkeypatch.setattr("belote_env.envs.batch._GAMES_A_THREAD", 1)


@pytest.mark.parametrize("count", [1, 2, 201])
def test_threads_change_nothing(count, eager_threads):
    single, threaded = BatchEnv(count, seed=1), BatchEnv(count, seed=1, threads=3)
    assert_same_steps(play(single, single.reset(), 45), play(threaded, threaded.reset(), 45))
    assert np.array_equal(single.state(), threaded.state())


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_can_step_a_threaded_batch(eager_threads):
    batch = BatchEnv(4, threads=2)
    batch.reset()
    child = multiprocessing.get_context("fork").Process(target=batch.step, args=([32] * 4,), daemon=True)
    batch.step([32] * 4)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_games_decks_depend_only_on_the_seed_its_slot_and_the_episode():
    whole, part = BatchEnv(70, seed=2**64 - 1), BatchEnv(4, seed=2**64 - 1, first_slot=66)
    whole.reset()
    part.reset()
    assert len({whole.deal(game).deck for game in range(70)}) == 70
    assert [part.deal(game) for game in range(4)] == [whole.deal(66 + game) for game in range(4)]
    for _ in range(8):
        part.step([32] * 4)
    whole.reset()
    assert part.deal(1) == whole.deal(67) == Deal.from_seed(2**64 - 1, 67, episode=1)


def test_a_seeded_reset_starts_over_and_keeps_the_options():
    batch, fresh = BatchEnv(4, seed=1, first_slot=9, **MATCHES), BatchEnv(4, seed=2, first_slot=9, **MATCHES)
    play(batch, batch.reset(), 50)
    assert_same_steps(play(batch, batch.reset(seed=2), 50), play(fresh, fresh.reset(), 50))
    assert_same_steps([batch.reset()], [fresh.reset()])


def test_given_decks_and_dealers_replace_the_first_deal_only():
    batch = BatchEnv(2, seed=1)
    batch.reset(decks=[CARDS, " ".join(CARDS[::-1])], dealers=[2, 0])
    assert [batch.deal(0), batch.deal(1)] == [Deal(CARDS, 2), Deal(CARDS[::-1], 0)]
    for _ in range(8):
        batch.step([32, 32])
    assert batch.deal(1) == Deal.from_seed(1, 1, episode=1)
    assert batch.reset(decks=np.tile(np.arange(32), (2, 1)), dealers=1).to_act.tolist() == [2, 2]


def test_a_snapshot_restores_the_games_and_the_decks_to_come():
    batch = BatchEnv(5, seed=1, **MATCHES)
    step = play(batch, batch.reset(), 20)[-1]
    snapshot = batch.snapshot()
    future = play(batch, step, 150)[1:]
    assert any(step.done.any() for step in future)
    for other, saved in [(batch, snapshot), (BatchEnv(5, **MATCHES), pickle.loads(pickle.dumps(snapshot)))]:
        restored = other.restore(saved)
        assert np.array_equal(restored.observation, step.observation)
        assert_same_steps(play(other, restored, 150)[1:], future)


@pytest.mark.parametrize("other", [{"num_games": 4}, {"num_games": 5, "rules": "ffb"}])
def test_a_snapshot_of_another_kind_of_batch_is_refused(other):
    batch = BatchEnv(5)
    batch.reset()
    with pytest.raises(ValueError, match="Create one that matches"):
        BatchEnv(**other).restore(batch.snapshot())


def through_read_only_memory(batch):
    buffers = []
    pickled = pickle.dumps(batch, 5, buffer_callback=buffers.append)
    clone = pickle.loads(pickled, buffers=[bytes(buffer.raw()) for buffer in buffers])
    assert buffers and clone._legal.flags.writeable
    return clone


@pytest.mark.parametrize(
    "clone", [copy.deepcopy, lambda batch: pickle.loads(pickle.dumps(batch)), through_read_only_memory]
)
def test_a_batch_copies_and_pickles_mid_game(clone):
    batch = BatchEnv(5, threads=2)
    step = play(batch, batch.reset(), 20)[-1]
    assert_same_steps(play(clone(batch), step, 60), play(batch, step, 60))


def test_steps_keep_their_arrays_and_the_caller_may_write_to_them():
    batch, twin, rng = BatchEnv(4, seed=1), BatchEnv(4, seed=1), np.random.default_rng(0)
    kept = play(batch, batch.reset(), 80)
    step = twin.reset()
    for earlier in kept:
        assert_same_steps([earlier], [step])
        actions = random_actions(step.action_mask, rng)
        for array in arrays(step).values():
            array[:] = 1
        step = twin.step(actions)


@pytest.mark.parametrize("options", [{}, {"encoding": "per_suit", "suit_order": "sorted"} | MATCHES])
def test_packed_observations_unpack_to_the_plain_ones(options):
    plain, packed = BatchEnv(5, seed=1, **options), BatchEnv(5, seed=1, packed=True, **options)
    unpack = partial(np.unpackbits, axis=1, bitorder="little")
    steps = play(packed, packed.reset(), 150)
    assert any(step.final_observation.any() for step in steps)
    for one, other in zip(play(plain, plain.reset(), 150), steps, strict=True):
        for field in FIELDS:
            found = getattr(other, field)
            assert np.array_equal(getattr(one, field), unpack(found) if "observation" in field else found)
    assert np.array_equal(unpack(packed.state()), plain.state())


@pytest.mark.parametrize("packed", [False, True])
def test_a_step_writes_to_the_callers_arrays_and_no_others(packed):
    fresh, reusing, recording = (BatchEnv(4, seed=1, packed=packed) for _ in range(3))
    expected, first, rng = play(fresh, fresh.reset(), 60), reusing.reset(), np.random.default_rng(0)
    steps, rollout = [recording.reset()], np.zeros((60, *first.observation.shape), first.observation.dtype)
    for tick in range(60):
        first.to_act[:] = random_actions(first.action_mask, rng)  # The actions may be in a buffer too.
        steps.append(recording.step(first.to_act, out={"observation": rollout[tick]}))
        step = reusing.step(first.to_act, out=first)
        assert all(getattr(step, field) is getattr(first, field) for field in FIELDS[:-1])
        assert_same_steps([step], [expected[tick + 1]])
    assert_same_steps(steps, expected)
    assert np.array_equal(rollout, [step.observation for step in expected[1:]])


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ({"observation": np.zeros((3, 512), np.float32)}, r"int8 of shape \(3, 512\)\. It is float32"),
        ({"observation": np.zeros((2, 512), np.int8)}, r"It is int8 of shape \(2, 512\)"),
        ({"observation": np.zeros((3, 1024), np.int8)[:, ::2]}, "contiguous"),
        ({"done": np.frombuffer(bytes(3), bool)}, "writable"),
        ({"to_act": np.zeros(3, ">i8")}, "to_act must be"),
        ({"done": [False] * 3}, "It is list"),
        (dict.fromkeys(("terminated", "truncated"), np.zeros(3, bool)), "terminated and truncated share memory"),
        ({"reward": (both := np.zeros(11, "f4"))[5:].reshape(3, 2), "to_act": both[:6].view("i8")}, "share memory"),
        ({"done": np.lib.stride_tricks.as_strided(np.zeros(1, bool), (3,), (0,))}, "contiguous"),
        ({"observations": None}, "Did you mean 'observation'"),
        (np.zeros((3, 512), np.int8), "a Step, or a dict"),
    ],
)
def test_an_unfit_buffer_is_refused_and_steps_no_game(out, cause):
    batch = BatchEnv(3, seed=1)
    batch.reset()
    with pytest.raises(ValueError, match=cause):
        batch.step([32] * 3, out=out)
    assert batch.deal(0).actions == ()


def test_a_buffer_that_overlaps_the_actions_does_not_change_them():
    batch, memory = BatchEnv(4, seed=1), np.full(5, 32)
    batch.reset()
    batch.step(memory[:-1], out={"to_act": memory[1:]})
    assert [batch.deal(game).actions for game in range(4)] == [(32,)] * 4


def test_buffers_may_lie_side_by_side_but_a_rebuilt_step_is_checked():
    batch, flags = BatchEnv(3, seed=1), np.ones((3, 3), bool)
    batch.reset()
    step = batch.step([32] * 3, out=dict(zip(("terminated", "truncated", "done"), flags, strict=True)))
    with pytest.raises(ValueError, match="terminated and done share memory"):
        batch.step([32] * 3, out=dataclasses.replace(step, done=step.terminated))
    assert not flags.any() and batch.deal(0).actions == (32,)


def test_an_illegal_action_leaves_the_callers_arrays_alone():
    batch = BatchEnv(3, seed=1)
    step = batch.reset()
    with pytest.raises(IllegalActionError):
        batch.step([32, 32, 0], out=step)
    assert_same_steps([step], [BatchEnv(3, seed=1).reset()])


@pytest.mark.parametrize("keep", [lambda array: array[3:][0].T, memoryview, lambda array: array.view(bool).ravel()])
def test_a_large_batch_uses_memory_again_only_when_nothing_refers_to_it(keep):
    batch, passes = BatchEnv(8192, seed=1), np.full(8192, 32)
    batch.reset()
    kept = keep(batch.step(passes).observation)
    before = bytes(kept)
    blocks = [batch.step(passes).observation.base.base.obj for _ in range(12)]
    assert bytes(kept) == before
    assert all(block is blocks[0] for block in blocks)
    assert_same_steps([copy.deepcopy(batch).step(passes)], [pickle.loads(pickle.dumps(batch.step(passes)))])


def test_a_large_batch_starts_its_outputs_on_cache_lines():
    batch = BatchEnv(8192, seed=1)
    batch.reset()
    step = batch.step(np.full(8192, 32))
    assert {array.ctypes.data % 64 for array in (step.observation, step.action_mask, step.reward, step.done)} == {0}


@pytest.mark.parametrize(("threads", "offset"), [(1, 0), (2, 0), (1, 1)])
def test_observations_too_large_for_the_cache_are_written_whole_at_any_address(threads, offset):
    count = STREAMED_BYTES // 512
    large, packed = BatchEnv(count, seed=1, threads=threads), BatchEnv(count, seed=1, packed=True)
    memory, rng = np.full(STREAMED_BYTES + 64, 2, np.int8), np.random.default_rng(0)
    start = -memory.ctypes.data % 16 + 16 + offset
    out = {"observation": memory[start : start + STREAMED_BYTES].reshape(count, 512)}
    large.reset()
    step = packed.reset()
    for _ in range(4):
        actions = random_actions(step.action_mask, rng)
        step, found = packed.step(actions), large.step(actions, out=out)
        assert np.array_equal(found.observation, np.unpackbits(step.observation, axis=1, bitorder="little"))
    assert (memory == 2).sum() == 64


def test_endless_passes_truncate_and_restart():
    batch = BatchEnv(2, seed=1, episode="match", max_throw_ins=3)
    batch.reset()
    steps = [batch.step([32, 32]) for _ in range(48)]
    assert [turn for turn, step in enumerate(steps, 1) if step.truncated.all() and step.done.all()] == [24, 48]
    assert not any(step.terminated.any() or step.reward.any() for step in steps)
    assert [steps[turn].to_act[0] for turn in (7, 15)] == [1, 2]


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([32, 32, 0], "index 2 .*no game was stepped.*bidding is not over"),
        ([32, 37, 32], "index 1 .*out of range"),
        ([-32, 32, 32], "index 0 .*out of range"),
        ([32, 32, 32 + 64], "index 2 .*out of range"),
        ([32, 32 + 2**32, 32], "index 1 .*out of range"),
        (np.array([32, 32, 2**63 + 32], np.uint64), "index 2 .*out of range"),
        ([32, 32], r"shape \(3,\)"),
        ([[32], [32], [32]], r"shape \(3,\)"),
        (32, r"shape \(3,\)"),
        ([32.0] * 3, "must be integers"),
        (["pass"] * 3, "must be integers"),
        ([True] * 3, "must be integers"),
    ],
)
def test_one_bad_action_names_its_index_and_steps_no_game(actions, cause):
    batch, untouched = BatchEnv(3, seed=1), BatchEnv(3, seed=1)
    step = batch.reset()
    with pytest.raises(IllegalActionError if "index" in cause else ValueError, match=cause):
        batch.step(actions)
    assert_same_steps(play(batch, step, 40), play(untouched, untouched.reset(), 40))


def test_actions_may_be_any_integer_array():
    batch = BatchEnv(3, seed=1)
    batch.reset()
    kinds = [np.full(3, 32, np.uint8), np.full(3, 32, ">i4"), np.full(6, 32)[::2], np.broadcast_to(32, 3), (32,) * 3]
    for actions in kinds:
        batch.step(actions)
    assert batch.deal(2).actions == (32,) * len(kinds)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"decks": [CARDS]}, "list of 2 decks"),
        ({"decks": " ".join(CARDS)}, "list of 2 decks"),
        ({"decks": 5}, "list of 2 decks"),
        ({"seed": 9, "decks": [CARDS, CARDS[1:]]}, "index 1: .*missing: 7S"),
        ({"dealers": [0, 4]}, "dealer must be"),
        ({"dealers": [0, 1, 2]}, "one seat, or 2 seats"),
        ({"seed": -1}, "seed"),
    ],
)
def test_a_bad_reset_changes_nothing(arguments, cause):
    batch = BatchEnv(2, seed=1)
    batch.reset()
    batch.step([32, 32])
    with pytest.raises(ValueError, match=cause):
        batch.reset(**arguments)
    assert batch.deal(0).actions == (32,)
    batch.reset()
    assert batch.deal(0) == Deal.from_seed(1, episode=1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"num_games": 0}, "number of games"),
        ({"threads": 0}, "threads"),
        ({"packed": "yes"}, "True or False"),
        ({"device": "gpu"}, "Unknown device"),
        ({"first_slot": -1}, "first_slot"),
        ({"max_throw_ins": 0}, "max_throw_ins"),
        ({"suit_order": "trump-first"}, "Did you mean 'trump_first'"),
    ],
)
def test_a_bad_option_names_the_cause(options, cause):
    with pytest.raises(ValueError, match=cause):
        BatchEnv(**{"num_games": 2} | options)


def test_a_batch_must_be_reset_first():
    batch = BatchEnv(1)
    for call in (batch.state, batch.views, batch.snapshot, lambda: batch.step([32]), lambda: batch.deal(0)):
        with pytest.raises(RuntimeError, match=r"Call reset\(\)"):
            call()
