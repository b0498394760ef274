"""Other projects' bots as agents, for example `py:benchmarks/peer_bots.py:BeloteCliHard`.

The classes that end in `Open` see hidden cards, as their authors meant them to, and so need --allow-cheating.
"""

import os
import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from belote_agents import sample_deals
from belote_agents.protocol.loading import load_object
from belote_env import Deal, View
from belote_env.engine.actions import PASS
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.classic.bidding import TAKE
from belote_env.extras import import_extra

os.environ.setdefault("RAYON_NUM_THREADS", "1")  # A time per move compares only on one core each.

tally: Counter[str] = Counter()
"""What the peers in this process did that belongs beside a result."""


def _bridge(name: str) -> Any:
    """A name from the file next to this one, which is not on the import path when this is loaded by a spec."""
    return load_object(f"{Path(__file__).with_name('colver_bridge.py')}:{name}")


class BeloteCliHard:
    """belote-cli's `hard` bot, with its own switch that hides the partner's hand turned on.

    It cannot bid all trumps or no trumps, which this game lacks, and names its best suit instead. When it picks a
    card that only its own rules allow, that is counted and it picks again among the cards that are legal here.
    """

    def __init__(self, seed: int = 0) -> None:
        self._game = import_extra("belote.game", "peers", "This benchmark")
        self._ai = import_extra("belote.ai", "peers", "This benchmark")
        deck = import_extra("belote.deck", "peers", "This benchmark")
        self._suits = [suit for suit in deck.Suit if suit.is_card_suit]
        self._cards = [deck.Card(suit, rank) for suit in self._suits for rank in deck.Rank]
        self._seats = list(self._game.Seat)
        self._seed, self._random = seed, random.Random(seed)

    def seed(self, seed: int) -> None:
        self._random.seed(seed)

    def act(self, view: View) -> int:
        return self._decide(view, partner_hand=None)

    def _decide(self, view: View, partner_hand: Sequence[int] | None) -> int:
        bot = self._ai.AIPlayer(self._seats[view.seat], self._ai.Difficulty.HARD, self._random)
        return self._bid(bot, view) if view.trump is None else self._play(bot, view, partner_hand)

    def _hands(self, view: View, held: dict[int, list[int]]) -> tuple[tuple[Any, ...], ...]:
        """The bot breaks ties by the order of its hand, which is shuffled in its own game."""
        order = random.Random(f"{self._seed}/{view.opening_hand}").sample(range(NUM_CARDS), NUM_CARDS)
        return tuple(tuple(self._cards[card] for card in order if card in held.get(seat, ())) for seat in range(4))

    def _bid(self, bot: Any, view: View) -> int:
        bot._special_bid = lambda _hand, _state: None
        rounds_done, turn = divmod(len(view.bids), 4)
        suit = bot.decide_bid(
            self._game.GameState(
                hands=self._hands(view, {view.seat: list(view.hand)}),
                dealer=self._seats[view.dealer],
                turn=bot.seat,
                phase=self._game.Phase.BIDDING,
                up_card=self._cards[view.turned],
                bidder_index=turn,
                bidding_round=rounds_done + 1,
            )
        )
        return PASS if suit is None else TAKE + self._suits.index(suit)

    def _play(self, bot: Any, view: View, partner_hand: Sequence[int] | None) -> int:
        history = [((trick.leader + at) % 4, card) for trick in view.tricks for at, card in enumerate(trick.cards)]
        # The bot remembers voids and signals, so it goes through each of its earlier turns again.
        for turn in [at for at, (seat, _) in enumerate(history) if seat == view.seat] + [len(history)]:
            state = self._position(view, history, turn, partner_hand)
            bot.update_memory(state)
            choice = self._cards.index(bot.decide_card(state))
        tally["cards"] += 1
        legal = view.legal_actions()
        if choice not in legal:
            tally["cards that only the peer's rules allow"] += 1
            allowed = tuple(card for card in state.hand_of(bot.seat) if self._cards.index(card) in legal)
            choice = self._cards.index(bot._hard_play(state, allowed))
        return choice

    def _position(
        self, view: View, history: list[tuple[int, int]], turn: int, partner_hand: Sequence[int] | None
    ) -> Any:
        """belote-cli's state after the first `turn` cards. It never holds the opponents' hands."""
        assert view.trump is not None and view.taker is not None
        held = {view.seat: list(view.hand)}
        if partner_hand is not None:
            held[(view.seat + 2) % 4] = list(partner_hand)
        for seat, hand in held.items():
            hand += [card for player, card in history[turn:] if player == seat]
        played = tuple(self._game.TrickCard(self._seats[seat], self._cards[card]) for seat, card in history[:turn])
        finished = turn - turn % 4
        return self._game.GameState(
            hands=self._hands(view, held),
            trump=self._suits[view.trump],
            contract=self._ai.Contract.NORMAL,
            dealer=self._seats[view.dealer],
            turn=self._seats[view.seat],
            phase=self._game.Phase.PLAYING,
            taker=self._seats[view.taker],
            current_trick=played[finished:],
            completed_tricks=tuple(played[start : start + 4] for start in range(0, finished, 4)),
            boss_modifiers=self._game.BossModifiers(hide_partner_hand=partner_hand is None),
        )


class BeloteCliHardOpen(BeloteCliHard):
    """The same bot as it plays in belote-cli, where it sees its partner's hand during card play."""

    def act(self, view: View) -> int:
        raise ValueError("BeloteCliHardOpen sees its partner's hand. Pass --allow-cheating, or use BeloteCliHard.")

    def act_with_open_cards(self, deal: Deal) -> int:
        return self._decide(deal.view(deal.to_act), deal.hands[(deal.to_act + 2) % 4])


class _ColverPlayer:
    """Colver's bots take a complete deal. They are given a random one that fits the view, so they cannot peek."""

    def __init__(self, seed: int = 0) -> None:
        self._colver, self._position = _bridge("colver"), _bridge("colver_env")
        self._to_colver, self._from_colver = _bridge("to_colver"), _bridge("from_colver")
        self._random = random.Random(seed)

    def seed(self, seed: int) -> None:
        self._random.seed(seed)

    def act(self, view: View) -> int:
        if view.trump is None:
            raise ValueError("Colver bids contrée. Pair its card play with a bidder, as in heuristic+py:...")
        return self._play(sample_deals(view, 1, seed=self._random.getrandbits(63))[0])

    def _play(self, deal: Deal) -> int:
        env = self._position(deal)
        theirs, ours = sorted(map(self._from_colver, env.legal_actions())), deal.legal_actions()
        if theirs != ours or env.current_player() != deal.to_act:
            raise RuntimeError(f"Colver allows {theirs} and this engine {ours} in:\n{deal}")
        tally["cards"] += 1
        return ours[0] if len(ours) == 1 else int(self._from_colver(self._choose(deal, env)))

    def _choose(self, deal: Deal, env: Any) -> Any:
        raise NotImplementedError


class ColverHeuristic(_ColverPlayer):
    """Colver's rule-based card play. It reads every hand, so here it reads those of a random deal that fits."""

    def _choose(self, deal: Deal, env: Any) -> Any:
        return env.action_heuristic_play()


class ColverHeuristicOpen(ColverHeuristic):
    """The same card play as it runs in Colver, with the true hands."""

    def act(self, view: View) -> int:
        raise ValueError("ColverHeuristicOpen sees every hand. Pass --allow-cheating, or use ColverHeuristic.")

    def act_with_open_cards(self, deal: Deal) -> int:
        return self._play(deal)


class ColverIsdd(_ColverPlayer):
    """Colver's search, which solves uniformly sampled worlds for $COLVER_MS milliseconds a move (50 if unset).

    Its belief and world models are separate downloads, and are not used.
    """

    def __init__(self, seed: int = 0) -> None:
        super().__init__(seed)
        milliseconds = os.environ.get("COLVER_MS", "50")
        if not milliseconds.isdecimal() or int(milliseconds) < 1:
            raise ValueError(f"COLVER_MS must be a whole number of milliseconds, 1 or more, not {milliseconds!r}.")
        # Without a named source, Colver looks for a model server.
        self._spec = (
            f'[bid]\nstrategy = "heuristic"\n[play]\nmethod = "isdd"\ntime_ms = {int(milliseconds)}\n'
            '[worlds]\nsource = "uniform"\n'
        )

    def _choose(self, deal: Deal, env: Any) -> Any:
        if not deal.rules.belote_called:
            # Otherwise it would hear a call, or a silence, that only the random deal contains.
            wanted = replace(deal.rules, belote_called=True).to_json()
            raise ValueError(f"Colver's search relies on the Belote being called. Play under the rules {wanted}.")
        start = Deal(deal.deck, deal.dealer, deal.rules)
        for bid in deal.bids:
            start.apply(bid)
        replay = self._position(start)
        bot = self._colver.Agent(self._spec, deal.to_act, self._random.getrandbits(63))
        bot.init_deal(replay)
        for card in map(self._to_colver, deal.plays):
            bot.observe(replay, card)
            replay.step(card)
        decision = bot.decide(replay)
        if decision["source"] != "isdd" or not decision["determinizations"]:
            raise RuntimeError(f"Colver did not search: it answered {decision} in:\n{deal}")
        tally["searches"] += 1
        tally["worlds solved"] += decision["determinizations"]
        return decision["action"]
