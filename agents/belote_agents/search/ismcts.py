"""Information-set Monte Carlo tree search: one tree of card sequences, walked in a new sampled deal each time."""

import math

import numpy as np

from belote_agents.baselines.kernels import BASIC
from belote_agents.games import TACTICS
from belote_agents.search.bot import SearchBot
from belote_agents.search.budget import Budget
from belote_agents.table.kernels import baseline_code
from belote_agents.values.kernels import finish_deal
from belote_env.engine.cards import contains
from belote_env.engine.deal import apply_action, legal_actions
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw, random_member
from belote_env.engine.state import OVER, Array, State, side_of
from belote_env.engine.utility import MARGIN, worth
from belote_env.game.raw import records_of
from belote_env.game.sampler import worlds_of_view
from belote_env.game.view import View

DEFAULT_ITERATIONS = 4000
_MAX_NODES = 1 << 19  # A full tree stops growing, and its statistics go on improving.
_ROOT = 0  # Never a child, so it also ends a list of children.
_SEATING = np.full((4, 2), baseline_code(BASIC), np.int32)

_NODE = np.dtype(
    [
        ("total", "f8"),  # The summed margins of the side that played the card.
        ("visits", "i4"),
        ("available", "i4"),  # The visits to the parent in which the card was legal.
        ("parent", "i4"),
        ("child", "i4"),
        ("sibling", "i4"),
        ("card", "i2"),
        ("side", "i2"),
    ]
)


@inline
def _select(tree: Array, parent: int, legal: int, exploration: float) -> tuple[int, int]:
    """The legal child with the highest upper confidence bound, and the legal cards that have no child yet."""
    best, best_bound, untried = _ROOT, -math.inf, legal
    child = tree[parent].child
    while child != _ROOT:
        node = tree[child]
        if contains(legal, node.card):
            untried &= ~(1 << node.card)
            node.available += 1
            bound = node.total / node.visits + exploration * math.sqrt(math.log(node.available) / node.visits)
            if bound > best_bound:
                best, best_bound = child, bound
        child = node.sibling
    return best, untried


@inline
def _add_child(tree: Array, parent: int, child: int, card: int, side: int) -> None:
    node = tree[child]
    node.total, node.visits, node.available = 0, 0, 1
    node.parent, node.child, node.sibling = parent, _ROOT, tree[parent].child
    node.card, node.side = card, side
    tree[parent].child = child


@inline
def _descend(tree: Array, size: int, world: State, noise: int, exploration: float) -> int:
    """Play down the tree, and return the last node reached: node `size` if one was added."""
    at = _ROOT
    while world.phase != OVER:
        best, untried = _select(tree, at, legal_actions(world), exploration)
        if untried:
            if size == len(tree):
                return at
            _add_child(tree, at, size, random_member(untried, noise), side_of(world.to_act))
            apply_action(world, tree[size].card)
            return size
        at = best
        apply_action(world, tree[at].card)
    return at


@jit
def _iterate(tree: Array, size: int, root: State, worlds: Array, key: int, first: int, exploration: float) -> int:
    """Run one iteration in each world, which is used up, and return the tree's new size."""
    for row in range(len(worlds)):
        world = worlds[row]
        at = _descend(tree, size, world, draw(~key, first + row), exploration)
        size += at == size
        finish_deal(world, _SEATING, None, 0)
        value = worth(world, root, MARGIN, None)
        while at != _ROOT:
            tree[at].visits += 1
            tree[at].total += value if tree[at].side == side_of(root.to_act) else -value
            at = tree[at].parent
    return size


class Ismcts(SearchBot):
    """Runs `iterations` play-outs for each card that it plays, or as many as fit in `ms` milliseconds."""

    def __init__(self, *, seed: int = 0, iterations: int | None = None, ms: float | None = None) -> None:
        super().__init__(seed)
        self._budget = Budget("iterations", iterations, ms, default=DEFAULT_ITERATIONS)

    def _play(self, view: View, key: int) -> int:
        tree, size, exploration = np.empty(_MAX_NODES, _NODE), 1, TACTICS[view.rules.game].exploration
        tree["child"][_ROOT] = _ROOT
        for numbers in self._budget.batches(32, 1024):
            worlds = worlds_of_view(view, key, numbers)
            size = _iterate(tree, size, records_of(view)[0], worlds, key, numbers.start, exploration)
        nodes = tree[1:size]
        choices = nodes[nodes["parent"] == _ROOT]
        return int(choices["card"][np.lexsort((choices["total"], choices["visits"]))[-1]])
