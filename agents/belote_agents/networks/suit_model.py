"""The `suits` network in compiled code, for one position at a time.

Each layer adds up only the weight rows of its inputs that are not zero, and a suit with no legal action gets no head.
"""

from typing import Any, NamedTuple

import numpy as np

from belote_agents.networks.layer_sums import Exact, Rough, exact, layer_sums, rough
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.row_lists import list_byte, list_positive
from belote_agents.networks.simd import padded
from belote_agents.networks.suits import LOGIT_SCALE, PLAYED_WORDS, STRONGER, suit_plan
from belote_env.blocks import aligned_bytes
from belote_env.encoding.raw import packing_of
from belote_env.engine.actions import PASS, first_action
from belote_env.engine.cards import count, holding, lowest, rank_of, without_lowest
from belote_env.engine.jit import inline, jit, template
from belote_env.engine.observing.packing import Packing
from belote_env.engine.state import Array

_TRUMP, _CONTEXT, _PLAIN, _TRUNK, _SHARED, _OWN, _TRUMP_ACTIONS, _PLAIN_ACTIONS, _FIRST_RESIDUAL = range(9)
_FIRST_PLAYED = PLAYED_WORDS.start
_STRONGER_RANKS = (STRONGER[:2].astype(np.int64) << np.arange(8)[:, None]).sum(axis=1)  # In trumps, then plain.


class SuitModel(NamedTuple):
    """The weights and working memory of a `suits` network. One thread may use it at a time."""

    weights: Exact | Rough
    biases: Array
    layers: Array  # For each: where its weights begin, and where its biases begin and end.
    suit_words: Array
    table_words: Array
    outputs: Array  # For each action: the suit whose head scores it, and its column there.
    trumpless: int  # As in `SuitPlan`, or -1.
    packing: Packing
    words: Array  # From here on, working memory.
    rows: Array
    scales: Array
    whole: Array
    units: Array
    scores: Array  # In the encoding's suit order.
    logits: Array  # By absolute action id.


def _layers(policy: PolicyFile) -> list[tuple[Array, Array]]:
    """Weights and biases, in whole blocks. A layer that only adds to another's sums has its bias there."""
    width, *_, head = policy.architecture.hidden

    def weights(name: str, *cuts: int) -> Array:
        return np.vstack([padded(part, np.float32) for part in np.split(policy.weights[f"{name}.weight"].T, cuts)])

    def bias(name: str) -> Array:
        return np.asarray(policy.weights[f"{name}.bias"], np.float32)

    def plain_layer(name: str, *cuts: int) -> tuple[Array, Array]:
        return weights(name, *cuts), padded(bias(name), np.float32)

    halves = np.split(policy.weights["shared.weight"].T, [head], axis=1)
    shared_bias = bias("shared")[:head] + bias("own"), bias("shared")[head:]
    return [
        (padded(policy.weights["trump.weight"].T, np.float32), padded(bias("trump"), np.float32)),
        (weights("context", width), padded(bias("context") + bias("plain"), np.float32)),
        plain_layer("plain"),
        plain_layer("trunk", width, 2 * width, 3 * width),
        tuple(np.hstack([padded(half, np.float32) for half in each]) for each in (halves, shared_bias)),  # type: ignore[list-item]
        plain_layer("own"),
        plain_layer("trump_actions"),
        plain_layer("plain_actions"),
        *(plain_layer(f"residual{number}") for number in range(len(policy.architecture.hidden) - 3)),
    ]


def suit_model(policy: PolicyFile, *, is_rough: bool = False) -> SuitModel:
    plan, actions = suit_plan(policy.encoding), policy.encoding.num_actions
    weights, biases = zip(*_layers(policy), strict=True)
    starts, bias_starts = (np.cumsum([0, *(array.size for array in arrays)]) for arrays in (weights, biases))
    outputs = [(card // 8, card % 8) for card in range(PASS)]
    outputs += [(0, 16 + plan.suit_bids + call) for call in range(actions - PASS - 4 * plan.suit_bids)]
    outputs += [(suit, 16 + bid) for suit in range(4) for bid in range(plan.suit_bids)]
    most_rows = max(len(each) for each in weights)
    model = SuitModel(
        weights=rough(weights) if is_rough else exact(weights),
        biases=padded(np.concatenate(biases), np.float32),
        layers=np.column_stack([starts[:-1], bias_starts[:-1], bias_starts[1:]]),
        suit_words=plan.suit_words.astype(np.uint64),  # Numba tests a signed index for a negative value.
        table_words=plan.table_words.astype(np.uint64),
        outputs=np.array(outputs)[plan.actions],
        trumpless=-1 if plan.trumpless is None else int(plan.trumpless),
        packing=packing_of(policy.encoding),
        words=np.zeros(policy.encoding.size // 32, np.int32),
        rows=np.zeros(most_rows, np.int32),
        scales=np.zeros(most_rows, np.float32),
        whole=np.zeros((3, max(most_rows, *map(len, biases))), np.int16),
        # Each layer's sums lie where its biases do. The three plain suits' units follow.
        units=np.zeros(bias_starts[-1] + 3 * len(biases[_PLAIN]), np.float32),
        scores=np.zeros(actions, np.float32),
        logits=np.zeros(actions, np.float32),
    )
    return with_own_memory(model)


def with_own_memory(model: SuitModel) -> SuitModel:
    shared = SuitModel._fields.index("words")
    arrays: tuple[Any, ...] = model[shared:]
    memory = (aligned_bytes(each.nbytes).view(each.dtype).reshape(each.shape) for each in arrays)
    return SuitModel._make([*model[:shared], *memory])


@template
def _sums(model: SuitModel, layer: int) -> Array:
    return model.units[model.layers[layer, 1] : model.layers[layer, 2]]


@template
def _plain_units(model: SuitModel, suit: int) -> Array:
    width = len(_sums(model, _PLAIN))
    start = len(model.units) - suit * width
    return model.units[start : start + width]


@inline
def _list_suit(model: SuitModel, suit: int) -> int:
    listed = 0
    for at in range(len(model.suit_words)):
        bits = holding(model.words[model.suit_words[at]], suit)
        listed = list_byte(model.rows, model.scales, listed, 8 * at, bits)
    return listed


@inline
def _list_table(model: SuitModel, first_row: int, listed: int) -> int:
    for at in range(len(model.table_words)):
        word = model.words[model.table_words[at]]
        for shift in range(0, 32, 8):
            listed = list_byte(model.rows, model.scales, listed, first_row + 32 * at + shift, word >> shift & 255)
    return listed


@inline
def _list_positive(model: SuitModel, units: Array, first_row: int, listed: int) -> int:
    return int(list_positive(model.rows, model.scales, listed, first_row, units, units))


@inline
def _add_rows(model: SuitModel, layer: int, listed: int, start: Array, sums: Array) -> None:
    layer_sums(model.weights, model.layers[layer], model.rows[:listed], model.scales, start, sums, model.whole)


@inline
def _feed(model: SuitModel, layer: int, listed: int) -> None:
    """Find a layer's sums for the inputs that are listed, before any ReLU."""
    start, stop = model.layers[layer, 1], model.layers[layer, 2]
    _add_rows(model, layer, listed, model.biases[start:stop], model.units[start:stop])


@inline
def _run_trunk(model: SuitModel) -> None:
    trump, context, trunk = _sums(model, _TRUMP), _sums(model, _CONTEXT), _sums(model, _TRUNK)
    _feed(model, _TRUMP, _list_table(model, 8 * len(model.suit_words), _list_suit(model, 0)))
    width, zero = len(trump), np.float32(0)
    _feed(model, _CONTEXT, _list_table(model, width, _list_positive(model, trump, 0, 0)))
    for suit in range(1, 4):
        _add_rows(model, _PLAIN, _list_suit(model, suit), context, _plain_units(model, suit))
    first, second, third, total = _plain_units(model, 1), _plain_units(model, 2), _plain_units(model, 3), context
    for unit in range(width):
        total[unit] = max(first[unit], zero) + max(second[unit], zero) + max(third[unit], zero)
    listed = _list_positive(model, total, width, _list_positive(model, trump, 0, 0))
    for suit in range(1, 4):
        if holding(model.words[model.suit_words[-1]], suit) & 1:  # It was led.
            listed = _list_positive(model, _plain_units(model, suit), 2 * width, listed)
    _feed(model, _TRUNK, _list_table(model, 3 * width, listed))
    for layer in range(_FIRST_RESIDUAL, len(model.layers)):
        _feed(model, layer, _list_positive(model, trunk, 0, 0))
        more = _sums(model, layer)
        for unit in range(len(trunk)):
            trunk[unit] = max(trunk[unit], zero) + max(more[unit], zero)


@inline
def _run_plain_head(model: SuitModel, suit: int) -> None:
    shared, head = _sums(model, _SHARED), _sums(model, _OWN)
    _add_rows(model, _OWN, _list_positive(model, _plain_units(model, suit), 0, 0), shared[: len(head)], head)
    gates, gated = shared[len(head) :], model.scales
    for unit in range(len(head)):
        gated[unit] = head[unit] * gates[unit]
    _feed(model, _PLAIN_ACTIONS, list_positive(model.rows, model.scales, 0, 0, head, gated))


@inline
def _has_entry(words: Array, entry: int) -> bool:
    return bool(words[entry >> 5] >> (entry & 31) & 1)


@inline
def place_of_card(words: Array, trumpless: int, suit: int, card: int) -> int:
    """In a packed observation, how many live cards of its suit are stronger."""
    played, is_plain = 0, suit > 0
    for seat in range(4):
        played |= words[_FIRST_PLAYED + seat]
    if trumpless >= 0:
        is_plain = (is_plain or _has_entry(words, trumpless)) and not _has_entry(words, trumpless + 1)
    return count(_STRONGER_RANKS[int(is_plain), rank_of(card)] & ~holding(played, suit))


@jit
def score_actions(model: SuitModel, legal: int) -> None:
    """From the observation in `model.words`, fill `model.scores` for these actions."""
    _run_trunk(model)
    suits, rest = 0, legal
    while rest:
        suits, rest = suits | 1 << model.outputs[first_action(rest), 0], without_lowest(rest)
    listed = _list_positive(model, _sums(model, _TRUNK), 0, 0)
    if suits & 1:
        _feed(model, _TRUMP_ACTIONS, listed)
    if suits > 1:
        _feed(model, _SHARED, listed)
    while suits:
        suit, suits, rest = lowest(suits), without_lowest(suits), legal
        if suit:
            _run_plain_head(model, suit)
        outputs = _sums(model, _PLAIN_ACTIONS if suit else _TRUMP_ACTIONS)
        while rest:
            action, rest = first_action(rest), without_lowest(rest)
            if model.outputs[action, 0] == suit:
                by_place = np.float32(0)
                if action < PASS:
                    by_place = outputs[8 + place_of_card(model.words, model.trumpless, suit, action)]
                model.scores[action] = np.float32(LOGIT_SCALE) * (outputs[model.outputs[action, 1]] + by_place)
