"""What the player reads. Of a deal in progress, it is given only the player's view."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from belote_env import Deal, Match, View
from belote_env.engine.cards import PASS, TAKE
from belote_env.game.notation import SUIT_WORDS
from belote_env.rendering.wording import RESULT_WORDS, action_label, in_hand_order

PERSON = 0
SEAT_NAMES = ("You", "Right", "Partner", "Left")
HELP = """\
To bid     pass (or p), take (or t), or a suit: spades, hearts, ♦, trèfle
To play    a card: jh, 10s, jack of hearts, roi de pique.
           Legal cards are in [brackets].
           A rank or a suit alone will do if only one legal card fits,
           and Enter alone plays your only legal card.
hint or ?  what the hint bot would do with your cards
score      the score sheet
tricks     the tricks of this deal so far
quit       stop; so do Ctrl-C and Ctrl-D. The game is saved after every move."""


def _coloured(action: int) -> Text:
    label = action_label(action)
    return Text(label, "bold red" if label[-1] in "♥♦" else "bold")


def _moves(first_seat: int, actions: Iterable[int]) -> Text:
    return Text("   ").join(
        Text.assemble(f"{SEAT_NAMES[(first_seat + turn) % 4]} ", _coloured(action))
        for turn, action in enumerate(actions)
    )


def _us_and_them(numbers: tuple[int, int]) -> str:
    return f"us {numbers[0]}, them {numbers[1]}"


class Screen:
    def __init__(self) -> None:
        self._console = Console(markup=False, highlight=False, emoji=False)

    def say(self, text: str | Text = "", style: str | None = None) -> None:
        self._console.print(text, style=style, soft_wrap=True)

    def ask(self, view: View) -> str:
        # The prompt goes through input(), so that line editing knows where the line starts.
        return input("Your bid> " if view.phase == "bidding" else "Your card> ")

    def welcome(self, players: Sequence[str], target: int) -> None:
        self.say(f"Belote to {target}. Type help for help, ? for a hint, or quit.", "bold")
        for seat in (2, 1, 3):
            printable = "".join(mark if mark.isprintable() else "?" for mark in players[seat])
            self.say(f"{SEAT_NAMES[seat]}: {printable}")

    def new_deal(self, number: int, view: View) -> None:
        self.say()
        self._console.rule(Text(f"Deal {number} · {_us_and_them(view.totals)}"), style="green")
        self.say(Text.assemble(f"Dealer: {SEAT_NAMES[view.dealer]}. Turned card: ", _coloured(view.turned)))
        if view.trump is not None:
            self.tricks(view)

    def moved(self, view: View) -> None:
        """Report the end of the bidding or of a trick, if the last action was one."""
        if not view.plays and view.phase != "bidding":
            self._bids(view)
        elif view.plays and not view.current_trick:
            self._trick(view, len(view.tricks))

    def tricks(self, view: View) -> None:
        self._bids(view)
        for number in range(1, len(view.plays) // 4 + 1):
            self._trick(view, number)

    def _bids(self, view: View) -> None:
        self.say(Text.assemble("Bids: ", _moves(view.dealer + 1, view.bids) or "none yet"))

    def _trick(self, view: View, number: int) -> None:
        trick = view.tricks[number - 1]
        winner = (f"→ {SEAT_NAMES[trick.winner]}", "green" if trick.winner % 2 == PERSON else "yellow")
        self.say(Text.assemble(f"Trick {number}: ", _moves(trick.leader, trick.cards), "   ", winner))

    def turn(self, view: View) -> None:
        legal = view.legal_actions()
        self.say()
        if view.trump is None:
            if view.bids:
                self._bids(view)
            suits = [SUIT_WORDS[bid - TAKE] for bid in legal if bid != PASS]
            offer = f". Round {'one' if len(suits) == 1 else 'two'}: take {' or '.join(suits)}, or pass."
            self.say(Text.assemble("Turned: ", _coloured(view.turned), offer))
        else:
            self._play_so_far(view, view.trump)
        hand = [self._held(card, legal, view) for card in in_hand_order(view.hand, view.trump)]
        self.say(Text.assemble("Your hand: ", Text(" ").join(hand)))

    def _play_so_far(self, view: View, trump: int) -> None:
        caller = "" if view.belote_caller is None else f" Belote: {SEAT_NAMES[view.belote_caller]}."
        contract = f"Trumps: {SUIT_WORDS[trump]}. Taker: {SEAT_NAMES[view.taker or 0]}.{caller}"
        self.say(f"{contract} Points: {_us_and_them(view.points)}.", "dim")
        on_table = _moves(PERSON - len(view.current_trick), view.current_trick)
        self.say(Text.assemble("On the table: ", on_table) if on_table else "You lead.")

    @staticmethod
    def _held(card: int, legal: list[int], view: View) -> Text:
        if view.trump is None:
            return _coloured(card)
        return Text.assemble("[", _coloured(card), "]") if card in legal else Text(action_label(card), "dim")

    def hint(self, ranked: Sequence[tuple[int, float]]) -> None:
        certain = len(ranked) == 1
        options = [Text.assemble(_coloured(action), "" if certain else f" {chance:.0%}") for action, chance in ranked]
        self.say(Text.assemble(("Hint: ", "cyan"), Text(", ").join(options)))

    def deal_over(self, deal: Deal) -> None:
        points = f" Card points: {_us_and_them(deal.points)}." if deal.plays else ""
        self.say()
        self.say(f"{RESULT_WORDS[str(deal.result)]}.{points} Scores: {_us_and_them(deal.scores)}.", "bold")

    def score_sheet(self, match: Match) -> None:
        sheet = Table("Deal", "Taker", "Result", box=box.SIMPLE_HEAD)
        for title in ("Us", "Them", "Total"):
            sheet.add_column(title, justify="right")
        totals_after = [*(deal.totals for deal in match.deals[1:]), match.totals]
        for number, (deal, totals) in enumerate(zip(match.deals, totals_after, strict=True), 1):
            if deal.result is not None:
                taker = "" if deal.taker is None else f"{SEAT_NAMES[deal.taker]} {action_label(deal.bids[-1])[-1]}"
                gains = (str(after - before) for before, after in zip(deal.totals, totals, strict=True))
                sheet.add_row(str(number), taker, deal.result.replace("_", " "), *gains, f"{totals[0]} – {totals[1]}")
        self._console.print(sheet if sheet.row_count else "No deal has been scored yet.")
        if match.held:
            self.say(f"{match.held} points are held for the winner of the next deal.")

    def match_over(self, match: Match) -> None:
        outcome = "You win" if match.winner == PERSON else "You lose"
        self.say(f"{outcome} the match, {match.totals[0]} to {match.totals[1]}.", "bold")
