"""Version 1 of the prompt. Published scores depend on its wording, so a change needs a new version in a new file.

The rules come first and depend on the switches alone, so that a model can cache them.
"""

from collections.abc import Iterable, Iterator

from belote_env import Rules, View
from belote_env.game.notation import names
from belote_env.game.raw import game_in

_SEATS = "you", "the next opponent", "your partner", "the previous opponent"
_STRAINS = "spades", "hearts", "diamonds", "clubs", "no-trump", "all-trump"
_QUOTED = 200  # Characters of a reply that held no move.

_CARDS = """\
You are playing Belote, a trick-taking card game for two teams of two. Win as many more points than the other team as \
you can. There are 32 cards. A card is written as its rank (7 8 9 T J Q K A, where T is the ten) and its suit \
(S spades, H hearts, D diamonds, C clubs), so JH is the jack of hearts.
Trumps from strongest to weakest, with their points: J 20, 9 14, A 11, T 10, K 4, Q 3, 8 0, 7 0.
Other suits: A 11, T 10, K 4, Q 3, J 2, 9 0, 8 0, 7 0."""
_CLASSIC_BIDDING = """\
Bidding: everyone holds five cards, and one card is turned up. In turn, each passes or takes with its suit as trumps. \
If all pass, each may take with another suit, and if all pass again, nobody scores. The taker gets the turned card, \
and all hands are filled to eight. To take, name the suit: S, H, D or C."""
_AUCTION = """\
Bidding: everyone holds eight cards. In turn, each passes or bids a higher value and a trump suit, such as 90H: a \
promise that the team will win that many points. capot promises every trick, and its value is 250. An opponent of the \
last bidder may coinche to raise the stakes, and the bidder's team may then surcoinche. Three passes after a call, or \
a surcoinche, end the auction, and the last bidder is the taker. If all four pass at once, nobody scores."""
_TRUMPLESS = """\
One may also bid NT or AT, where only the led suit can win. In NT every suit ranks as a plain one, an ace is worth 19, \
and there is no Belote. In AT every suit ranks as trumps (J 13, 9 9, A 6, T 5, K 3, Q 2) and can hold a Belote, and \
you must beat the best card if you can."""
_DECLARATIONS = """\
Declarations: in the order 7 8 9 T J Q K A, a run of three in a suit (tierce) is worth 20, of four (cinquante) 50 and \
of five (cent) 100. Four of a rank (carre) are worth 200 in jacks, 150 in nines, and 100 in aces, tens, kings or \
queens. They are announced for you with your first card. Only the team with the best one shows and counts its own."""
_BIDDING = {"classic": _CLASSIC_BIDDING, "contree": _AUCTION}
_TIES = {
    "takers": "A tie goes to the takers.",
    "defenders": "A tie goes to the defenders.",
    "litige": "In a tie, the takers' card points are held for the winner of the next deal.",
}
_SCORINGS = {
    "ffb": "If they make it, each team scores its points, rounded to tens, and the takers add the value. If they fail "
    "or were coinched, only the winning team scores: 160 plus the value, or 500 for a capot bid, doubled by a coinche "
    "and again by a surcoinche, plus the Belotes.",
    "bids": "The winning team alone scores the value, doubled by a coinche and again by a surcoinche.",
    "colver": "If they make it, each team scores its points, and the takers add the value. If they fail or were "
    "coinched, only the winning team scores: 162 and the Belotes, plus the value, twice after a coinche and three "
    "times after a surcoinche.",
}


def _rules(rules: Rules) -> Iterator[str]:
    if rules.game not in _BIDDING:
        raise ValueError(f"Version 1 of the prompt does not explain the game {rules.game}.")
    yield _CARDS
    yield _BIDDING[rules.game]
    if rules.no_trump:
        yield _TRUMPLESS
    yield (
        "Play: the player after the dealer leads. The strongest trump wins a trick, or else the strongest card of the "
        "led suit, and the winner leads next. Follow suit if you can. If you cannot, and an opponent is winning, play "
        f"a trump{'' if rules.must_undertrump else ', unless none of yours would win'}. A trump must beat those in the "
        f"trick if it can{'' if rules.overtrump_partner else ', unless you cannot follow and your partner is winning'}."
    )
    if rules.declarations:
        yield _DECLARATIONS
    points = (
        "Scoring: the last trick adds 10, which makes 162 points, or 252 for winning every trick. The king and queen "
        f"of trumps in one hand (the Belote) add 20{', and are called when the first is played' * rules.belote_called}."
    )
    if rules.game == "classic":
        yield (
            f"{points} If the taker's team has more than the defenders{', Belote aside' * (not rules.belote_counts)}, "
            f"each team scores its points. If it has less, the defenders score them all"
            f"{', but for its own Belote' * (rules.belote_on_failure == 'holder')}. {_TIES[str(rules.tie)]}"
        )
    else:
        yield f"{points} The taker's team must reach the value that it bid. {_SCORINGS[str(rules.scoring)]}"


def _position(view: View) -> Iterator[str]:
    def who(seat: int) -> str:
        return _SEATS[(seat - view.seat) % 4]

    def in_turn(first: int, actions: Iterable[int]) -> str:
        moves = enumerate(actions, first)
        return ", ".join(f"{who(seat)} {names([action], game_in(view))}" for seat, action in moves)

    def by_team(pair: tuple[int, int]) -> str:
        return f"your team {pair[view.seat % 2]}, the other team {pair[1 - view.seat % 2]}"

    yield f"The order of play is: {', '.join(_SEATS)}. Dealer: {who(view.dealer)}."
    if any(view.totals) or view.carried:
        held = f" Held for the winner of this deal: {view.carried}." * (view.carried > 0)
        yield f"Match to {view.rules.target}: {by_team(view.totals)}.{held}"
    if view.turned is not None:
        yield f"Turned card: {names([view.turned])}."
    yield f"Bids: {in_turn(view.dealer + 1, view.bids) or 'none yet'}."
    if view.taker is not None and (contract := view.contract):
        value = f" Value: {contract.value}{('', ', coinched', ', surcoinched')[contract.doubled]}."
        yield f"Taker: {who(view.taker)}. Trumps: {_STRAINS[contract.strain]}.{value if contract.value else ''}"
        if view.turned is not None:
            yield f"You bid on: {names(view.opening_hand)}."
    for seat, (kinds, cards) in enumerate(zip(view.announced, view.shown, strict=True)):
        if kinds is not None:
            shown = f" Shown: {names(cards)}." if cards else ""
            yield f"Announced by {who(seat)}: {', '.join(kinds) or 'nothing'}.{shown}"
    for suit, caller in enumerate(view.belote_callers):
        if caller is not None:
            yield f"Belote in {_STRAINS[suit]} called by {who(caller)}."
    for number, trick in enumerate(view.tricks, 1):
        ending = "Won by" if len(trick.cards) == 4 else "Winning so far:"
        yield f"Trick {number}: {in_turn(trick.leader, trick.cards)}. {ending} {who(trick.winner)}."
    if len(view.plays) >= 4:
        yield f"Points so far: {by_team(view.points)}."
    yield f"Your hand: {names(view.hand)}."
    yield f"It is your turn to {'bid' if view.taker is None else 'play a card' if view.current_trick else 'lead'}."


def _question(view: View) -> str:
    legal = ", ".join(names([action], game_in(view)) for action in view.legal_actions())
    return f'Legal moves: {legal}.\nChoose one. End your reply with "Move:" and that move.'


def first(view: View) -> str:
    return "\n".join([*_rules(view.rules), "", *_position(view), _question(view)])


def again(view: View, reply: str, number: int) -> str:
    """No two are alike, so that a model that does not sample may still answer differently."""
    quoted = " ".join(reply[-_QUOTED:].split())
    return f'{first(view)}\n\nYour reply number {number} held no legal move. It ended: "{quoted}"\n{_question(view)}'
