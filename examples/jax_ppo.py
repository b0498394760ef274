"""Self-play PPO for Belote in JAX, in one file to copy and change.

One network plays all four seats of many games, and a critic that sees every hand estimates who is ahead. A whole
update, with its games, is one jitted function. At the end the network is saved, and scored on a frozen suite.
"""

import argparse
import time
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

import belote_agents
import belote_env.jax

GAMES = 512
HORIZON = 32  # Moves of each game between updates. A deal has about 35.
MINIBATCH = 2048
LEARNING_RATE = 4e-3  # It falls to zero over the run, as both entropy bonuses do.
GAE_LAMBDA = 0.6
CLIP = 0.2
CARD_ENTROPY = 0.02
BID_ENTROPY = 0.12  # A beginner fails most of its contracts, and with no bonus would learn only to pass.
NUM_CARDS = 32  # The actions below this are cards. Then come the pass, and a bid for each suit.
ILLEGAL = -1e4  # A logit. It is finite so that the entropy is too.
TABLE = slice(416, 512)  # The entries of an observation that belong to no suit. The rest come as 4 suits of 8.
KIND = np.array([0, 1, 1, 1])  # Suit 0 is trumps. The other three share their weights, which speeds up learning.
# Each suit has ten outputs: its eight cards, its bid and a pass. This is the output that gives each action's logit.
OUTPUTS = np.array([10 * suit + rank for suit in range(4) for rank in range(8)] + [9, 8, 18, 28, 38])

ENV = belote_env.jax.make(reward="trick", encoding="per_suit", suit_order="sorted")
OPTIMIZER = optax.chain(optax.clip_by_global_norm(0.5), optax.scale_by_adam(b2=0.99))


class Moves(NamedTuple):
    seen: jax.Array  # What the critic sees. It starts with the mover's observation.
    mask: jax.Array
    action: jax.Array
    log_chance: jax.Array
    sign: jax.Array  # +1 where side 0 moved, and -1 where side 1 did.
    value: jax.Array  # For the side that moved.
    reward: jax.Array  # For side 0.
    done: jax.Array


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10.0, help="How long to train.")
    parser.add_argument("--updates", type=int, help="Train for this many updates instead, which a seed repeats.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("jax_ppo.onnx"), help="The policy file to write.")
    parser.add_argument("--suite-deals", type=int, default=1000, help="Score on only the first decks of the suite.")
    options = parser.parse_args()
    if options.out.exists() or options.out.suffix != ".onnx" or not options.out.parent.is_dir():
        parser.error(f"--out must be a new .onnx file in a folder that exists, not {options.out}.")
    if not (options.minutes > 0 and 0 < options.suite_deals <= 1000 and 0 <= options.seed < 2**32):
        parser.error("--minutes must be above 0, --suite-deals from 1 to 1000, and --seed from 0 to 2**32 - 1.")
    if options.updates is not None and options.updates < 1:
        parser.error("--updates must be at least 1.")
    if not all(map(find_spec, ["onnx", "onnxruntime"])):
        parser.error('Saving the policy needs the onnx extra: pip install ".[jax,onnx]"')
    return options


def new_network(key: jax.Array, inputs: int, width: int, outputs: int) -> dict:
    """A matrix with a first axis of 2 has one part for trumps and one for the other suits."""
    table = TABLE.stop - TABLE.start
    shapes = {"cards": (2, (inputs - table) // 4, width), "table": (table, width), "mix": (2, width, 2 * width)}
    shapes |= {"own": (2, width, width), "shared": (2 * width, width), "head": (2, width, outputs)}
    keys = dict(zip(shapes, jax.random.split(key, len(shapes)), strict=True))
    weights = {name: jax.random.normal(keys[name], shape) / (3 * shape[-2]) ** 0.5 for name, shape in shapes.items()}
    biases = {"first_bias": jnp.zeros(width), "second_bias": jnp.zeros(width)}
    return weights | biases | {"head": 0.01 * weights["head"]}  # So that every action starts out about as likely.


def by_suit(seen: jax.Array) -> jax.Array:
    """Each suit's entries, as `(4, N, entries)`."""
    cards = jnp.concatenate([seen[:, : TABLE.start], seen[:, TABLE.stop :]], 1).reshape(len(seen), -1, 4, 8)
    return cards.transpose(2, 0, 1, 3).reshape(4, len(seen), -1)


def network(weights: dict, seen: jax.Array) -> jax.Array:
    """Units for each suit, then for the whole position, then for each suit again. It gives `(4, N, outputs)`."""
    table = seen[:, TABLE] @ weights["table"] + weights["first_bias"]
    suits = jax.nn.relu(by_suit(seen) @ weights["cards"][KIND] + table)
    whole = jax.nn.relu(jax.nn.standardize((suits @ weights["mix"][KIND]).sum(0)))
    shared = whole @ weights["shared"] + weights["second_bias"]
    return jax.nn.relu(suits @ weights["own"][KIND] + shared) @ weights["head"][KIND]


@jax.jit
def logits_of(actor: dict, observations: jax.Array) -> jax.Array:
    return network(actor, observations).transpose(1, 0, 2).reshape(len(observations), -1)[:, OUTPUTS]


def log_chances(actor: dict, seen: jax.Array, mask: jax.Array) -> jax.Array:
    return jax.nn.log_softmax(jnp.where(mask, logits_of(actor, seen[:, : ENV.encoding.size]), ILLEGAL))


def value_of(critic: dict, seen: jax.Array) -> jax.Array:
    return network(critic, seen).sum((0, 2))


def advantages(moves: Moves, last_value: jax.Array) -> jax.Array:
    """GAE with no discount, for the side that moved. The sum runs from side 0's point of view, like `last_value`."""

    def back(later, move):
        value = move.value * move.sign
        advantage = move.reward + jnp.where(move.done, 0.0, later) - value
        return value + GAE_LAMBDA * advantage, advantage * move.sign

    return jax.lax.scan(back, last_value, moves, reverse=True)[1]


def actor_loss(actor: dict, moves: Moves, advantage: jax.Array, left: jax.Array) -> jax.Array:
    log_chance, has_choice = log_chances(actor, moves.seen, moves.mask), moves.mask.sum(-1) > 1
    advantage = advantage / advantage.std(where=has_choice)
    ratio = jnp.exp(jnp.take_along_axis(log_chance, moves.action[:, None], 1)[:, 0] - moves.log_chance)
    gain = jnp.minimum(ratio * advantage, ratio.clip(1 - CLIP, 1 + CLIP) * advantage)
    entropy = -(jnp.exp(log_chance) * log_chance).sum(-1)
    bonus = left * jnp.where(moves.action < NUM_CARDS, CARD_ENTROPY, BID_ENTROPY)
    return -(gain + bonus * entropy).mean(where=has_choice)  # A forced move teaches the actor nothing.


def critic_loss(critic: dict, moves: Moves, advantage: jax.Array, _left: jax.Array) -> jax.Array:
    return jnp.square(value_of(critic, moves.seen) - (moves.value + advantage)).mean()


@jax.jit
def update(learners: list, state: belote_env.jax.State, key: jax.Array, left: jax.Array) -> tuple:
    """Play, and learn in one pass. `learners` has the actor's and the critic's weights, each with Adam's state."""
    (actor, _), (critic, _) = learners

    def play(state, key):
        seen, mask, sign = jax.vmap(ENV.critic_state)(state), state.legal_action_mask, 1 - state.current_player % 2 * 2
        log_chance = log_chances(actor, seen, mask)
        action = jax.random.categorical(key, log_chance)
        chosen = jnp.take_along_axis(log_chance, action[:, None], 1)[:, 0]
        state = jax.vmap(ENV.step_and_reset)(state, action)
        done = state.terminated | state.truncated
        return state, Moves(seen, mask, action, chosen, sign, value_of(critic, seen), state.rewards[:, 0], done)

    def learn(learners, rows):
        batch, learned = jax.tree.map(lambda each: each.reshape(-1, *each.shape[2:])[rows], (moves, advantage)), []
        for (weights, adam), loss in zip(learners, (actor_loss, critic_loss), strict=True):
            direction, adam = OPTIMIZER.update(jax.grad(loss)(weights, *batch, left), adam)
            learned.append((jax.tree.map(lambda old, up: old - LEARNING_RATE * left * up, weights, direction), adam))
        return learned, None

    play_key, order_key = jax.random.split(key)
    state, moves = jax.lax.scan(play, state, jax.random.split(play_key, HORIZON))
    last_value = value_of(critic, jax.vmap(ENV.critic_state)(state)) * (1 - state.current_player % 2 * 2)
    advantage = advantages(moves, last_value)
    minibatches = jax.random.permutation(order_key, advantage.size).reshape(-1, MINIBATCH)
    return jax.lax.scan(learn, learners, minibatches)[0], state


def as_onnx(actor: dict, observations: jax.Array):
    """`logits_of` once more, as a graph. Change the two together: they are compared on these observations."""
    import onnx.parser
    import onnx.reference

    model = onnx.parser.parse_model(f"""<ir_version: 9, opset_import: ["": 18]>
    actor (float[N, {ENV.encoding.size}] seen) => (float[N, {ENV.num_actions}] logits) {{
        on_table = Gather<axis=1>(seen, table_entries)     from_table = Gemm(on_table, table, first_bias)
        in_suits = Gather<axis=1>(seen, suit_entries)      by_suit = Transpose<perm=[1, 0, 2]>(in_suits)
        from_cards = MatMul(by_suit, cards)                first = Add(from_cards, from_table)
        suits = Relu(first)                                mixed = MatMul(suits, mix)
        summed = ReduceSum<keepdims=0>(mixed, axis)        standard = LayerNormalization(summed, ones)
        whole = Relu(standard)                             from_whole = Gemm(whole, shared, second_bias)
        from_suits = MatMul(suits, own)                    second = Add(from_suits, from_whole)
        units = Relu(second)                               scores = MatMul(units, head)
        by_game = Transpose<perm=[1, 0, 2]>(scores)        flat = Flatten(by_game)
        logits = Gather<axis=1>(flat, outputs)
    }}""")
    entries = np.arange(ENV.encoding.size)
    indices = {"table_entries": entries[TABLE], "suit_entries": by_suit(entries[None])[:, 0], "outputs": OUTPUTS}
    arrays = {name: np.asarray(each, np.int64) for name, each in (indices | {"axis": [0]}).items()}
    for name, each in (actor | {"ones": jnp.ones(len(actor["shared"]))}).items():
        arrays[name] = np.asarray(each[KIND] if each.ndim == 3 else each, np.float32)
    model.graph.initializer.extend(onnx.numpy_helper.from_array(each, name) for name, each in arrays.items())
    (logits,) = onnx.reference.ReferenceEvaluator(model).run(None, {"seen": np.asarray(observations, np.float32)})
    with jax.default_matmul_precision("highest"):  # A GPU would otherwise round its products.
        np.testing.assert_allclose(logits, logits_of(actor, observations), atol=1e-3 * abs(logits).max())
    return model


def margin_over_basic(actor: dict) -> str:
    """Self-play's own reward is always zero on average, so progress shows only against a fixed opponent."""
    agent = belote_agents.from_function(lambda observations, _masks: logits_of(actor, observations), ENV.encoding)
    result = belote_agents.head_to_head(agent, "basic-v1", deals=1000, seed=0)
    return f"{result.margin:+.1f} ± {result.ci95[1] - result.margin:.1f} over basic on {result.deals} decks"


def main() -> None:
    options = parse_options()
    key, deal_key, actor_key, critic_key = jax.random.split(jax.random.key(options.seed), 4)
    state = jax.vmap(ENV.init)(jax.random.split(deal_key, GAMES))
    actor = new_network(actor_key, ENV.encoding.size, 64, 10)
    critic = new_network(critic_key, ENV.encoding.state_size, 32, 1)
    learners = [(weights, OPTIMIZER.init(weights)) for weights in (actor, critic)]
    as_onnx(actor, state.observation)  # If it cannot be saved, find out before the training.

    began, updates, progress = time.monotonic(), 0, 0.0
    while progress < 1:
        learners, state = jax.block_until_ready(update(learners, state, jax.random.fold_in(key, updates), 1 - progress))
        actor, updates, before = learners[0][0], updates + 1, progress
        progress = updates / options.updates if options.updates else (time.monotonic() - began) / (60 * options.minutes)
        if int(5 * progress) > int(5 * before):
            print(f"{updates * HORIZON * GAMES:,} moves: {margin_over_basic(actor)}", flush=True)

    belote_agents.save_policy(as_onnx(actor, state.observation), options.out, ENV.encoding, output="logits")
    print(belote_agents.run_suite(options.out, deals=options.suite_deals))


if __name__ == "__main__":
    main()
