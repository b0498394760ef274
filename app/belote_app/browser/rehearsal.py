"""A deal that nobody sees, so that the engine is compiled before the person needs it."""

import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from subprocess import DEVNULL

from belote_agents.analysis.judging import Reviewer
from belote_agents.registry.specs import runs_code
from belote_agents.table.players import Player, enter
from belote_app.browser.frames import Seen
from belote_app.pages.review import decisions
from belote_app.pages.score_sheet import rules_name
from belote_app.playing.bots import BotChoices
from belote_app.playing.folder import Bots
from belote_app.playing.hints import hint
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import PERSON_NAME, SavedGames
from belote_env import Deal, GameRecord, Match, Rules
from belote_env.game.deal import positions

_UNASKED_CARDS = range(4, 24)  # A slow bot would take long over them, and use no other code.


def rehearsed_deal(rules: Rules, bots: Iterable[Player] = ()) -> Iterator[Deal]:
    """It is saved and made into frames as at the table, and yielded after each step."""
    seated = [*bots] or [enter("basic", rules)]
    players = {f"seat {seat}": seated[seat % len(seated)] for seat in (1, 2, 3)}
    record, seen = GameRecord(Match(0, rules), (PERSON_NAME, *players)), Seen()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(LiveMatch(SavedGames(Path(folder, "match.jsonl")), [record], players)) as live,
    ):
        deal = live.deal
        while len(deal.plays) < 32:
            seen, deal = seen.brought_up_to(live), live.deal
            if live.awaits_person:
                live.play(deal.legal_actions()[-1 if deal.actions else 0])  # The bots get to bid, and somebody takes.
            elif len(deal.plays) in _UNASKED_CARDS:
                deal.apply(deal.legal_actions()[0])
            else:
                live.move_bots()
            yield deal
        seen.brought_up_to(live)


def rehearsed_play(bots: Bots, choices: BotChoices) -> Iterator[object]:
    """The steps of a deal and of its hints. It never runs a user's own code, which may log or pay for each move."""
    ours = [bot for bot in bots.players.values() if not any(part.runs_user_code for part in bot.parts)]
    for deal in rehearsed_deal(bots.rules, ours):
        yield deal
    # An adviser also seeds the global generators, from which a user's bot may be drawing.
    if len(ours) == len(bots.players) and not (choices.allow_code or runs_code(choices.hints)):
        adviser = choices.adviser(Match(0, bots.rules))
        for position in positions(deal):
            if len(position.plays) < _UNASKED_CARDS.start:
                yield hint(adviser, position.view(position.to_act))


def rehearse_review(rules: Rules) -> None:
    """The shipped network comes first, since the usual bots are waiting for it too."""
    opening = (match := Match(0, rules)).deal
    hint(BotChoices().adviser(match), opening.view(opening.to_act))
    *_, deal = rehearsed_deal(rules)
    decisions(deal, Reviewer(rules, worlds=100), None)


@contextmanager
def compiling_ahead(bots: Bots, choices: BotChoices) -> Iterator[None]:
    """A thread rehearses play. A child process rehearses a review, and shares its code through the cache on disk.

    A process compiles one function at a time, so here the review would hold up play, and Ctrl-C too.
    """
    stopped, thread = threading.Event(), ThreadPoolExecutor(1, "rehearsal")
    line = [sys.executable, "-P", "-m", __name__, rules_name(bots.rules)]
    with subprocess.Popen(line, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL) as reviewer:
        # If a rehearsal fails, so will the real game, which can say why.
        thread.submit(any, (stopped.is_set() for _ in rehearsed_play(bots, choices)))
        try:
            yield
        finally:
            stopped.set()
            thread.shutdown(wait=False)
            reviewer.kill()


if __name__ == "__main__":
    rehearse_review(Rules.of(sys.argv[1]))
