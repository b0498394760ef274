"""Belote in slow, plain Python, written from the rules alone. It shares no code with the engine.

Cards are names such as "JH", and bids are "pass" or a suit letter.
"""

SUITS = "SHDC"
CARDS = [rank + suit for suit in SUITS for rank in "789TJQKA"]
ACTIONS = [*CARDS, "pass", *SUITS]

# High to low.
TRUMP_POINTS = {"J": 20, "9": 14, "A": 11, "T": 10, "K": 4, "Q": 3, "8": 0, "7": 0}
PLAIN_POINTS = {"A": 11, "T": 10, "K": 4, "Q": 3, "J": 2, "9": 0, "8": 0, "7": 0}

STANDARD = {
    "overtrump_partner": True,
    "must_undertrump": True,
    "tie": "takers",
    "belote_counts": True,
    "belote_on_failure": "defenders",
    "belote_called": False,
    "target": 1000,
}
FFB = STANDARD | {"overtrump_partner": False, "tie": "litige", "belote_on_failure": "holder", "belote_called": True}


def points_of(card, trump):
    return (TRUMP_POINTS if card[1] == trump else PLAIN_POINTS)[card[0]]


def strength(card, trump):
    """A card's place within its suit: larger is stronger."""
    return -list(TRUMP_POINTS if card[1] == trump else PLAIN_POINTS).index(card[0])


def winning_play(trick, trump):
    """The (seat, card) that is winning a trick, which is a list of such pairs."""
    trumps = [play for play in trick if play[1][1] == trump]
    following = [play for play in trick if play[1][1] == trick[0][1][1]]
    return max(trumps or following, key=lambda play: strength(play[1], trump))


def playable(hand, trick, trump, rules):
    if not trick:
        return list(hand)
    winner, best = winning_play(trick, trump)
    partner_winning = len(trick) >= 2 and trick[-2][0] == winner
    following = [card for card in hand if card[1] == trick[0][1][1]]
    trumps = [card for card in hand if card[1] == trump]
    higher = [card for card in trumps if best[1] != trump or strength(card, trump) > strength(best, trump)]
    if not following and partner_winning and not rules["overtrump_partner"]:
        return list(hand)
    if not following and not partner_winning and not higher and not rules["must_undertrump"]:
        return list(hand)
    if following:
        allowed = following
    elif trumps and not partner_winning:
        allowed = trumps
    else:
        allowed = hand
    return [card for card in allowed if card[1] != trump or card in higher or not higher]


class PlainDeal:
    def __init__(self, deck, dealer, rules):
        self.rules, self.dealer, self.stock = rules, dealer, list(deck)
        self.order = [(dealer + step) % 4 for step in (1, 2, 3, 4)]
        self.hands = [[], [], [], []]
        for size in (3, 2):
            for seat in self.order:
                self.hands[seat] += [self.stock.pop(0) for _ in range(size)]
        self.turned = self.stock.pop(0)
        self.openings = [list(hand) for hand in self.hands]
        self.to_act = self.leader = self.order[0]
        self.trump = self.taker = self.result = self.belote_holder = self.belote_caller = None
        self.bids, self.plays, self.trick = [], [], []
        self.tricks_won, self.points, self.scores, self.held = [0, 0], [0, 0], [0, 0], 0

    def legal(self):
        if self.result:
            return []
        if self.trump:
            return sorted(playable(self.hands[self.to_act], self.trick, self.trump, self.rules), key=CARDS.index)
        if len(self.bids) < 4:
            return ["pass", self.turned[1]]
        return ["pass", *(suit for suit in SUITS if suit != self.turned[1])]

    def apply(self, action):
        if self.trump:
            self.play(action)
        else:
            self.bid(action)
        if self.result:
            self.to_act = None

    def hands_if_taken_by(self, taker):
        hands, stock = [list(hand) for hand in self.hands], list(self.stock)
        hands[taker].append(self.turned)
        for seat in self.order:
            hands[seat] += [stock.pop(0) for _ in range(2 if seat == taker else 3)]
        return hands

    def bid(self, action):
        self.bids.append(action)
        if action == "pass":
            self.to_act = (self.to_act + 1) % 4
            if len(self.bids) == 8:
                self.result = "thrown_in"
            return
        self.trump, self.taker, self.to_act = action, self.to_act, self.order[0]
        self.hands = self.hands_if_taken_by(self.taker)
        for seat, hand in enumerate(self.hands):
            if "K" + action in hand and "Q" + action in hand:
                self.belote_holder = seat

    def play(self, card):
        seat = self.to_act
        if self.rules["belote_called"] and seat == self.belote_holder and card in ("K" + self.trump, "Q" + self.trump):
            self.belote_caller = seat
        self.hands[seat].remove(card)
        self.plays.append((seat, card))
        self.trick.append((seat, card))
        self.to_act = (seat + 1) % 4
        if len(self.trick) == 4:
            self.to_act = self.leader = winning_play(self.trick, self.trump)[0]
            self.points[self.leader % 2] += sum(points_of(card, self.trump) for _, card in self.trick)
            self.tricks_won[self.leader % 2] += 1
            self.trick = []
        if len(self.plays) == 32:
            self.points[self.leader % 2] += 10
            if 8 in self.tricks_won:
                self.points[self.leader % 2] = 252
            self.score()

    def score(self):
        takers, defenders = self.taker % 2, 1 - self.taker % 2
        belote = [0, 0]
        if self.belote_holder is not None:
            belote[self.belote_holder % 2] = 20
        totals = [self.points[side] + belote[side] for side in (0, 1)]
        counted = totals if self.rules["belote_counts"] else self.points
        if counted[takers] == counted[defenders]:
            self.result = {"takers": "made", "defenders": "failed", "litige": "litige"}[self.rules["tie"]]
        else:
            self.result = "made" if counted[takers] > counted[defenders] else "failed"
        if self.result == "made":
            self.scores = totals
        elif self.result == "litige":
            self.scores[defenders], self.scores[takers] = totals[defenders], belote[takers]
            self.held = self.points[takers]
        else:
            self.scores[defenders] = (252 if self.tricks_won[defenders] == 8 else 162) + belote[defenders]
            self.scores[takers if self.rules["belote_on_failure"] == "holder" else defenders] += belote[takers]


class PlainMatch:
    def __init__(self, decks, dealer, rules):
        self.decks, self.rules = iter(decks), rules
        self.totals, self.held, self.winner = [0, 0], 0, None
        self.deal = PlainDeal(next(self.decks), dealer, rules)

    def apply(self, action):
        deal = self.deal
        deal.apply(action)
        if not deal.result:
            return
        self.totals = [total + score for total, score in zip(self.totals, deal.scores, strict=True)]
        self.held += deal.held
        if deal.result in ("made", "failed"):
            self.totals[deal.taker % 2 if deal.result == "made" else 1 - deal.taker % 2] += self.held
            self.held = 0
        if max(self.totals) >= self.rules["target"] and self.totals[0] != self.totals[1]:
            self.winner, self.held = self.totals.index(max(self.totals)), 0
        else:
            self.deal = PlainDeal(next(self.decks), (deal.dealer + 1) % 4, self.rules)
