"""What the player reads. Of a deal in progress, it is given only the player's view."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from belote_app.playing.saving import PERSON
from belote_app.terminal.moves import choices_in_brief
from belote_env import Deal, Match, View
from belote_env.engine.actions import FIRST_BID, PASS
from belote_env.engine.game import Game
from belote_env.game.notation import STRAIN_WORDS, SUIT_WORDS
from belote_env.game.position import contract_words
from belote_env.game.raw import game_in
from belote_env.rendering.wording import RESULT_WORDS, action_label, in_hand_order, strain_label

SEAT_NAMES = ("You", "Right", "Partner", "Left")
HELP = """\
To bid     pass (or p), take (or t), or a suit: spades, hearts, ♦, trèfle
           In contrée: pass, 90h, 90 coeur, 100 sans atout, capot pique,
           coinche or surcoinche
To play    a card: jh, 10s, jack of hearts, roi de pique.
           Legal cards are in [brackets].
           A rank or a suit alone will do if only one legal card fits,
           and Enter alone plays your only legal card.
hint or ?  what the hint bot would do with your cards
score      the score sheet
tricks     the tricks of this deal so far
quit       stop; so do Ctrl-C and Ctrl-D. The game is saved after every move."""


def _coloured(action: int, game: Game) -> Text:
    label = action_label(action, game)
    return Text(label, "bold red" if label[-1] in "♥♦" else "bold")


def _moves(first_seat: int, actions: Iterable[int], game: Game) -> Text:
    return Text("   ").join(
        Text.assemble(f"{SEAT_NAMES[(first_seat + turn) % 4]} ", _coloured(action, game))
        for turn, action in enumerate(actions)
    )


def _us_and_them(numbers: tuple[int, int]) -> str:
    return f"us {numbers[0]}, them {numbers[1]}"


def _declared(table: Deal | View) -> str:
    return f" Declared: {_us_and_them(table.declared)}." if any(table.declared) else ""


def _taker(deal: Deal) -> str:
    if (contract := deal.contract) is None:
        return ""
    parts = SEAT_NAMES[contract.seat], contract.value, strain_label(contract.strain), "x" * contract.doubled
    return " ".join(map(str, filter(None, parts)))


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
        turned = () if view.turned is None else (" Turned card: ", _coloured(view.turned, game_in(view)))
        self.say(Text.assemble(f"Dealer: {SEAT_NAMES[view.dealer]}.", *turned))
        if view.trump is not None:
            self.tricks(view)

    def moved(self, view: View) -> None:
        """Report any declaration that came with the last action, and the end of the bidding or of a trick."""
        if 0 < len(view.plays) <= 4:
            self._announcement(view, (view.dealer + len(view.plays)) % 4)
        elif len(view.plays) == 5:
            self._showing(view)
        if not view.plays and view.phase != "bidding":
            self._bids(view)
        elif view.plays and not view.current_trick:
            self._trick(view, len(view.tricks))

    def tricks(self, view: View) -> None:
        self._bids(view)
        for number in range(1, len(view.plays) // 4 + 1):
            self._trick(view, number)
        for turn in range(1, 5):
            self._announcement(view, (view.dealer + turn) % 4)
        if len(view.plays) > 4:
            self._showing(view)

    def _announcement(self, view: View, seat: int) -> None:
        if kinds := view.announced[seat]:
            self.say(f"Announced: {SEAT_NAMES[seat]}, {' and '.join(kinds)}.", "cyan")

    def _showing(self, view: View) -> None:
        for seat, cards in enumerate(view.shown):
            if cards:
                faces = Text(" ").join(_coloured(card, game_in(view)) for card in cards)
                self.say(Text.assemble((f"Shown: {SEAT_NAMES[seat]}, ", "cyan"), faces))
        if any(view.announced) and not any(view.shown):
            self.say("The two best declarations are equal, so none counts.", "cyan")

    def _bids(self, view: View) -> None:
        self.say(Text.assemble("Bids: ", _moves(view.dealer + 1, view.bids, game_in(view)) or "none yet"))

    def _trick(self, view: View, number: int) -> None:
        trick = view.tricks[number - 1]
        winner = (f"→ {SEAT_NAMES[trick.winner]}", "green" if trick.winner % 2 == PERSON else "yellow")
        self.say(Text.assemble(f"Trick {number}: ", _moves(trick.leader, trick.cards, game_in(view)), "   ", winner))

    def turn(self, view: View) -> None:
        legal = view.legal_actions()
        self.say()
        if view.trump is None:
            if view.bids:
                self._bids(view)
            self._offer(view, legal)
        else:
            self._play_so_far(view, view.trump)
        hand = [self._held(card, legal, view) for card in in_hand_order(view.hand, view.trump)]
        self.say(Text.assemble("Your hand: ", Text(" ").join(hand)))

    def _offer(self, view: View, legal: list[int]) -> None:
        if view.turned is None:
            self.say(f"You may say: {choices_in_brief(legal, game_in(view))}.")
            return
        suits = [SUIT_WORDS[bid - FIRST_BID] for bid in legal if bid != PASS]
        offer = f". Round {'one' if len(suits) == 1 else 'two'}: take {' or '.join(suits)}, or pass."
        self.say(Text.assemble("Turned: ", _coloured(view.turned, game_in(view)), offer))

    def _play_so_far(self, view: View, trump: int) -> None:
        callers = ", ".join(SEAT_NAMES[seat] for seat in view.belote_callers if seat is not None)
        valued = view.contract and view.contract.value and contract_words(view.contract)
        facts = [f"Contract: {valued}." if valued else f"Trumps: {STRAIN_WORDS[trump]}."]
        facts += [f"Taker: {SEAT_NAMES[view.taker or 0]}.", *[f"Belote: {callers}."] * bool(callers)]
        self.say(" ".join([*facts, f"Points: {_us_and_them(view.points)}.{_declared(view)}"]), "dim")
        on_table = _moves(PERSON - len(view.current_trick), view.current_trick, game_in(view))
        self.say(Text.assemble("On the table: ", on_table) if on_table else "You lead.")

    @staticmethod
    def _held(card: int, legal: list[int], view: View) -> Text:
        face = _coloured(card, game_in(view))
        if view.trump is None:
            return face
        return Text.assemble("[", face, "]") if card in legal else Text(face.plain, "dim")

    def hint(self, ranked: Sequence[tuple[int, float]], game: Game) -> None:
        certain = len(ranked) == 1
        options = [
            Text.assemble(_coloured(action, game), "" if certain else f" {chance:.0%}") for action, chance in ranked
        ]
        self.say(Text.assemble(("Hint: ", "cyan"), Text(", ").join(options)))

    def deal_over(self, deal: Deal) -> None:
        points = f" Card points: {_us_and_them(deal.points)}.{_declared(deal)}" if deal.plays else ""
        self.say()
        self.say(f"{RESULT_WORDS[str(deal.result)]}.{points} Scores: {_us_and_them(deal.scores)}.", "bold")

    def score_sheet(self, match: Match) -> None:
        sheet = Table("Deal", "Taker", "Result", box=box.SIMPLE_HEAD)
        for title in ("Us", "Them", "Total"):
            sheet.add_column(title, justify="right")
        totals_after = [*(deal.totals for deal in match.deals[1:]), match.totals]
        for number, (deal, totals) in enumerate(zip(match.deals, totals_after, strict=True), 1):
            if deal.result is not None:
                gains = (str(after - before) for before, after in zip(deal.totals, totals, strict=True))
                sheet.add_row(
                    str(number), _taker(deal), deal.result.replace("_", " "), *gains, f"{totals[0]} – {totals[1]}"
                )
        self._console.print(sheet if sheet.row_count else "No deal has been scored yet.")
        if match.held:
            self.say(f"{match.held} points are held for the winner of the next deal.")

    def match_over(self, match: Match) -> None:
        outcome = "You win" if match.winner == PERSON else "You lose"
        self.say(f"{outcome} the match, {match.totals[0]} to {match.totals[1]}.", "bold")
