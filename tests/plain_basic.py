"""What `basic` does, in plain Python over a `View`, with nothing borrowed from the compiled bot."""

from belote_env import action_name

PASS, TAKE = 32, 33


def basic_action(view):
    return _bid(view) if view.trump is None else _Position(view).choose()


def _bid(view):
    def worth(suit):
        total, trump_ranks = 0, set()
        for card in (*view.hand, view.turned):
            rank = action_name(card)[0]
            if card // 8 == suit:
                total += {"J": 24, "9": 15, "A": 9, "T": 8}.get(rank, 6)
                trump_ranks.add(rank)
            else:
                total += {"A": 8, "T": 2}.get(rank, 0)
        return total + (12 if trump_ranks >= {"K", "Q"} else 0)

    offers = {action: worth(action - TAKE) for action in view.legal_actions() if action != PASS}
    return max(offers, key=offers.get) if max(offers.values()) >= 34 else PASS


class _Position:
    def __init__(self, view):
        self.view, self.legal = view, view.legal_actions()
        self.unseen = set(range(32)) - set(view.plays) - set(view.hand)
        self.trumps = set(range(8 * view.trump, 8 * view.trump + 8))

    def points(self, card):
        return ((0, 0, 14, 10, 20, 3, 4, 11) if card in self.trumps else (0, 0, 0, 10, 2, 3, 4, 11))[card % 8]

    def strength(self, card):
        """Every trump is above every plain card."""
        return ((8, 9, 14, 12, 15, 10, 11, 13) if card in self.trumps else (0, 1, 2, 6, 3, 4, 5, 7))[card % 8]

    def is_master(self, card):
        return all(self.strength(other) < self.strength(card) for other in self.unseen if other // 8 == card // 8)

    def cheapest(self, cards):
        return min(cards, key=lambda card: (self.points(card) + 8 * (card in self.trumps), self.strength(card)))

    def choose(self):
        return self.follow() if self.view.current_trick else self.lead()

    def lead(self):
        seat, taker = self.view.seat, self.view.taker
        trumps = [card for card in self.legal if card in self.trumps]
        if trumps and (seat - taker) % 2 == 0 and self.unseen & self.trumps:
            top = max(trumps, key=self.strength)
            if self.is_master(top):
                return top
            if seat != taker or len(trumps) >= 3:
                return self.cheapest(trumps)
        sure = [card for card in self.legal if card not in self.trumps and self.is_master(card)]
        return max(sure, key=self.points) if sure else self.cheapest(self.legal)

    def follow(self):
        leader, cards, winner = self.view.tricks[-1]
        led, best, last = cards[0] // 8, cards[(winner - leader) % 4], len(cards) == 3

        def as_gift(card):
            return self.points(card) - 30 * (card in self.trumps) - 12 * (card // 8 != led and self.is_master(card))

        if winner == (self.view.seat + 2) % 4 and (last or best // 8 != led or self.is_master(best)):
            return max(self.legal, key=as_gift)
        contenders = [card for card in self.legal if card // 8 == led or card in self.trumps]
        winners = [card for card in contenders if self.strength(card) > self.strength(best)]
        if winners and (last or winners[0] // 8 != led):
            return max(winners, key=lambda card: self.points(card) - 25 * (self.points(card) >= 14))
        sure = list(filter(self.is_master, winners))
        return min(sure, key=self.strength) if sure else self.cheapest(self.legal)
