"""Playing actions out in compiled code, on the CPU or a GPU."""

from belote_agents.values.players import Networks, seated_action
from belote_env.engine.actions import first_action
from belote_env.engine.cards import without_lowest
from belote_env.engine.deal import legal_actions, play_out, try_action
from belote_env.engine.jit import jit
from belote_env.engine.observing.packing import ordered_action, suit_order
from belote_env.engine.random import draw
from belote_env.engine.state import Array, State
from belote_env.engine.utility import Utility, worth


@jit
def finish_deal(state: State, seating: Array, networks: Networks, key: int) -> None:
    """Play a deal to its end, in place."""
    play_out(state, seated_action, (seating, networks, key))


@jit
def finish_deals(states: Array, seating: Array, networks: Networks, key: int) -> None:
    for row in range(len(states)):
        finish_deal(states[row], seating, networks, draw(key, row))


@jit
def value_actions(
    start: int,
    stop: int,
    deals: Array,
    actions: Array | None,
    seatings: Array,
    networks: Networks,
    utility: Utility,
    chances: Array | None,
    key: int,
    layout: int,
    scratch: Array,
    values: Array,
) -> None:
    """Write what each action is worth to the side to act into `values[deal, action]`, in the layout's suit order.

    `actions` has a set for each deal, or is `None` for all the legal ones. Other entries of `values` stay as they are.
    The actions of one deal share its luck, which then cancels between them. `scratch` is as long as `deals`.
    """
    end = scratch[start]
    for row in range(start, stop):
        deal = deals[row]
        untried, order = legal_actions(deal), suit_order(deal, deal.to_act, layout)
        if actions is not None:
            untried = actions[row]
        while untried:  # Not over all ids: a GPU's threads would each wait through the others' play-outs.
            action, untried = first_action(untried), without_lowest(untried)
            try_action(end, deal, action, seated_action, (seatings[row], networks, draw(key, row)))
            values[row, ordered_action(deal, action, order)] = worth(end, deal, utility, chances)


@jit
def value_with_baselines(
    start: int,
    stop: int,
    deals: Array,
    seatings: Array,
    utility: Utility,
    key: int,
    layout: int,
    scratch: Array,
    values: Array,
) -> None:
    """The same for every legal action, with no network. A GPU cannot be passed `None`."""
    value_actions(start, stop, deals, None, seatings, None, utility, None, key, layout, scratch, values)


@jit
def value_ends(ends: Array, deals: Array, utility: Utility, chances: Array | None, values: Array) -> None:
    """The same for deals that were finished elsewhere. `ends` follows the order of `values[deal, column]`."""
    for row in range(len(deals)):
        for column in range(values.shape[1]):
            values[row, column] = worth(ends[row * values.shape[1] + column], deals[row], utility, chances)
