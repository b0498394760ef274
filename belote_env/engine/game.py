"""What a game's folder provides. All else, card play included, is shared."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from belote_env.engine.actions import FIRST_BID
from belote_env.engine.bits.parts import Shapes
from belote_env.engine.cards import NUM_CARDS, STRAINS
from belote_env.engine.score_lines import ScoreLines
from belote_env.engine.scores import Outcome
from belote_env.engine.state import Array, State

RANKS = "789TJQKA"
CARD_NAMES = tuple(rank + suit for suit in STRAINS[:4] for rank in RANKS)


class Bid(NamedTuple):
    """An action after the pass: a value and a strain, or either alone."""

    value: str
    strain: int | None

    @property
    def name(self) -> str:
        return self.value + ("" if self.strain is None else STRAINS[self.strain])

    @property
    def label(self) -> str:
        """What a person reads before the strain's sign."""
        return self.value or "take"


class Contract(NamedTuple):
    """What the taker has undertaken or, during an auction, the last bidder.

    Attributes:
        seat: Who bid it.
        strain: A suit, or 4 for no-trump and 5 for all-trump.
        value: From 80 to 160, or 250 for a capot. A classic take has none.
        doubled: 0, or 1 after a coinche and 2 after a surcoinche.
    """

    seat: int
    strain: int
    value: int | None = None
    doubled: int = 0


class Scale(NamedTuple):
    """How large a game's scores are.

    Attributes:
        points_a_deal: What a side scores on average.
        bid_unit: Learners count a bid's worth in this many points, so that one loss and temperature suit every game.
        card_unit: The same for a card.
    """

    points_a_deal: int
    bid_unit: int
    card_unit: int


class Layout(NamedTuple):
    """A game's own parts of each observation. Shipped networks read them, so they never change, nor follow a switch.

    Attributes:
        compact: What every observation starts with.
        declarations: What `Encoding.declarations` adds. Empty where no encoding has them.
        situated: What the `situated` encoding adds to those two, before the parts that all games share.
        hidden: What a critic's state adds. `spare` zeros give every layout a length of its own.
    """

    compact: Shapes
    declarations: Shapes
    situated: Shapes
    hidden: Shapes


class Kernels(NamedTuple):
    """A game's compiled functions. `belote_env.engine.deal` calls each by the type of the record."""

    start_deal: Callable[[State, int], None]
    """Deal from `state.deck`, for this dealer. The rules and the match score stay."""
    stack_deck: Callable[[State, int, int], None]
    """For a seat's view with every whole hand filled in, and a key: draw the deck, and any hands that are not whole."""
    cards_to_come: Callable[[State, int], int]
    """What a seat would yet be dealt if the seat to act took."""
    legal_bids: Callable[[State], int]
    bid: Callable[[State, int], None]
    count_bids: Callable[[State], int]
    nth_bid: Callable[[State, int], int]
    stakes: Callable[[State], tuple[int, int]]
    """The contract's value, or 0 if it has none, and how often it was doubled."""
    auction_gist: Callable[[State], int]
    """Equal for finished auctions after which the same hands would be played much alike."""
    play_card: Callable[[State, int], None]
    outcome: Callable[[State, int, int], Outcome]
    """How the deal would end with these card points for the takers and the defenders."""
    first_suit: Callable[[State], int]
    """The suit that a suit order puts first, or `NOBODY`."""
    reorder_bids: Callable[[State, int, int], int]
    absolute_bid: Callable[[State, int, int], int]
    auction_facts: Callable[[State], tuple[int, int, int, bool, int]]
    """For an observation: a set of public cards, the suit bid, its bidder, whether it is late, and eight bits."""
    pack_own_words: Callable[[State, int, int, int, Array], int]
    """For a seat, a suit order and a layout: write the words that only this game has, and return their number."""
    switch_bits: Callable[[State], int]
    """For an observation: up to twelve bits that tell the rule switches, and are all zero for the game's defaults."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Game:
    """A game, or a form of one that needs a record type of its own.

    Attributes:
        name: What `Rules.game` and policy files call it.
        record: `STATE`, or an extension of it that no other game uses.
        switches: Its rule switches, with their defaults. The record has a field for each, apart from the `implied`.
        choices: For each switch that takes a word, the words. The record holds an index.
        implied: The switches that select this form of the game.
        presets: The switches that differ from the defaults, by preset. The first preset has the defaults.
        how_to_bid: For a person, how its bids are written.
        bid_examples: What a person at the table might type to bid.
        opening_size: How many cards a seat bids on.
        turns_a_card: Whether a card is turned up for the bidding.
        has_declarations: Whether runs and carrés are announced, so that its default encodings show them.
        layout: Its parts of an observation. All the forms of a game share them.
        scale: The size of its scores, from which `belote_env.engine.utility` works out what a deal is worth.
        worst_margin: From its switches, the most by which a side can lose a deal.
        most_bids: The length of the longest auction.
        contract: The contract in a record, if there is one.
        refusal: Why a bid is illegal in a record whose auction is still open.
        score_lines: How a deal that was played out was scored, from its record or a seat's view of it.
    """

    name: str
    record: np.dtype[Any]
    kernels: Kernels
    bids: tuple[Bid, ...]
    switches: Mapping[str, Any]
    choices: Mapping[str, tuple[str, ...]]
    implied: Mapping[str, Any] = field(default_factory=dict)
    presets: Mapping[str, Mapping[str, Any]]
    how_to_bid: str
    bid_examples: str
    opening_size: int
    turns_a_card: bool
    has_declarations: bool = False
    layout: Layout
    scale: Scale
    worst_margin: Callable[[Mapping[str, Any]], int]
    most_bids: int
    contract: Callable[[State], Contract | None]
    refusal: Callable[[State, int], str]
    score_lines: Callable[[State], ScoreLines]

    @cached_property
    def action_names(self) -> tuple[str, ...]:
        return (*CARD_NAMES, "pass", *(bid.name for bid in self.bids))

    @cached_property
    def has_values(self) -> bool:
        """Whether a bid names a value, so that the auction can go on after one."""
        return any(bid.value for bid in self.bids)

    @cached_property
    def stock_size(self) -> int:
        """How many cards lie face down during the bidding."""
        return NUM_CARDS - 4 * self.opening_size - self.turns_a_card

    @cached_property
    def num_actions(self) -> int:
        return len(self.action_names)

    def bid(self, action: int) -> Bid:
        return self.bids[action - FIRST_BID]

    def strains_named(self, actions: Iterable[int]) -> dict[int, int]:
        """The strain of each action that names one, by its place among them."""
        bids = ((at, self.bid(action)) for at, action in enumerate(actions) if action >= FIRST_BID)
        return {at: bid.strain for at, bid in bids if bid.strain is not None}
