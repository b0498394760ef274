"""Records, results and runs for the tests of the pages, each under a name that is also markup."""

import re

from typer.testing import CliRunner

import belote_agents
from belote_app.cli import app
from belote_env import Deal
from belote_env.engine.classic.game import CLASSIC
from belote_env.rendering import wording
from belote_env.storage.records import GameRecord, write_records
from belote_training.run.folder import RunFolder
from belote_training.run.settings import build_config

MARKUP_NAME = "</script><img src=x onerror=\"document.title='broken'\">&amp;{{7*7}}"
MARKUP_FOLDER = "<img src=x onerror=alert(1)>"
QUICK_REVIEW = ("--adviser", "heuristic-v1", "--worlds", 100)


def action_label(action):
    return wording.action_label(action, CLASSIC)


def page_label(action, game=CLASSIC):
    """As a page writes it, with the mark that keeps a suit's sign from being drawn as an emoji."""
    return re.sub("[♠♥♦♣]", "\\g<0>\ufe0e", wording.action_label(action, game))


def command(*arguments, typed=None):
    """Run a command in this process. A user's mistake comes out as the error that `main` would print."""
    return CliRunner().invoke(app, list(map(str, arguments)), input=typed, catch_exceptions=False)


def basic_deal(slot):
    deal, bot = Deal.from_seed(1, slot), belote_agents.make("basic")
    while not deal.is_over:
        deal.apply(bot.act(deal.view(deal.to_act)))
    return deal


def write_games(path):
    """Two played deals, a thrown-in one and an unfinished one."""
    thrown_in, unfinished = Deal.from_seed(2), Deal.from_seed(3)
    for _ in range(8):
        thrown_in.apply("pass")
    for _ in range(3):
        unfinished.apply(unfinished.legal_actions()[-1])
    deals = [basic_deal(0), basic_deal(1), thrown_in, unfinished]
    write_records(path, [GameRecord(deal, (MARKUP_NAME, "east", "north", "west")) for deal in deals])
    return deals


def write_tournament(path):
    result = belote_agents.tournament({MARKUP_NAME: "random", "heuristic": "heuristic"}, deals=60, seed=1)
    path.write_text(result.to_json())
    return result


def write_run(path, margins, *, finished=True, **settings):
    """A run with an evaluation, three points either way, after every thousand decisions."""
    folder = RunFolder(path)
    path.mkdir(parents=True)
    folder.write_config(build_config(settings))
    rows = []
    for number, margin in enumerate(margins, 1):
        row = {"steps": 1000 * number, "seconds": 30 * number, "progress": number / len(margins), "entropy": 1 / number}
        rows.append(row | {"steps": 1000 * number - 500})
        ends = {"margin_low/basic": margin - 3, "margin_high/basic": margin + 3}
        rows.append(row | ends | {"margin/basic": margin, "thrown_in_rate": 0.03})
    folder.write_metrics(rows)
    if finished:
        final = {"margin": 12.5, "ci95": [11.0, 14.0], "deals": 4000}
        folder.write_result({"steps": 1000 * len(margins), "seconds": 90, "margins": {"basic": final}})
    return folder
