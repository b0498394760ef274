"""From tallies to the parts of a result."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import belote_env
from belote_agents.arena.play.counts import COUNTS
from belote_agents.arena.play.pairing import FIRST, PARTNER, SECOND, Pairing
from belote_agents.arena.play.tally import Tally
from belote_agents.arena.results.figures import BotReport
from belote_agents.arena.running.identity import players_of
from belote_agents.language.replies import READER
from belote_agents.outside.fault import FAULT_KINDS
from belote_agents.registry.run_folders import POLICY_FILE, TRAINED_FILE, handed_back, is_finished, run_of
from belote_agents.registry.specs import weights_place
from belote_agents.table.players import Player
from belote_env.game.rules import switches_of


def common_fields(
    players: Sequence[Player], pairings: Sequence[Pairing], tallies: Sequence[Tally], cautions: Sequence[str] = ()
) -> dict[str, Any]:
    """The fields that every `Result` has. `cautions` are those that only the caller knows."""
    terms, reports = pairings[0].terms, []
    places: dict[int, list[tuple[Tally, int]]] = defaultdict(list)
    for pairing, tally in zip(pairings, tallies, strict=True):
        for role, bot in (FIRST, pairing.first), (SECOND, pairing.second), (PARTNER, terms.partner):
            places[id(bot)].append((tally, role))
    for player in [*players, *filter(None, [terms.partner])]:
        reports.append(_report(player, places[id(player)], terms.solver_loss))
        if reports[-1].faults:
            forfeits, first = sum(reports[-1].faults.values()), reports[-1].fault_examples[0]
            logging.getLogger(__name__).warning("%r forfeited %d games. The first: %s", player.label, forfeits, first)
    # Only a program of its own asks a model without `from_text`, and only a bot's name may say so already.
    unnamed = [bot for bot in reports if bot.prompts and READER not in bot.name and not bot.spec.startswith("cmd:")]
    readers = [f"The replies of {bot.name} were read by {READER}." for bot in unnamed]
    served = [*players, *terms.shared.values(), *filter(None, [terms.reference])]
    return {
        "unit": "match" if terms.matches else "deal",
        "seed": terms.seed,
        "rules": switches_of(terms.rules),
        "timeout": terms.timeout,
        "shared": {role: bot.spec + (" (cheating)" if bot.cheats else "") for role, bot in terms.shared.items()},
        "sha256": {path: sha for bot in served for path, sha in bot.hashes.items()},
        "package_version": belote_env.__version__,
        "bots": tuple(reports),
        "cautions": (*cautions, *dict.fromkeys(_about_runs(pairings)), *readers),
        "games": tuple(game for tally in tallies for game in tally.games),
    }


def _about_runs(pairings: Sequence[Pairing]) -> Iterator[str]:
    files = dict.fromkeys(weights_place(part.spec) for bot in players_of(pairings) for part in bot.parts)
    for file, run in ((file, run_of(str(file))) for file in files if isinstance(file, Path)):
        failed = f"The run {run} ended worse than it began"
        if run and not is_finished(run):
            yield f"The run {run} has not finished, so its policy is not its last."
        elif run and handed_back(run) and file.name == TRAINED_FILE:
            yield f"{failed}, and handed back its start. What is scored here is the network that it trained."
        elif run and handed_back(run) and file.name == POLICY_FILE:
            yield f"{failed}, so what is scored here is its start. The network that it trained is its {TRAINED_FILE}."


def _report(player: Player, places: list[tuple[Tally, int]], solver_loss: bool) -> BotReport:
    counts = {name: sum(int(t.counts[role, column]) for t, role in places) for column, name in enumerate(COUNTS)}
    faults = {kind: sum(int(t.faults[role, column]) for t, role in places) for column, kind in enumerate(FAULT_KINDS)}
    contracts = counts["takes_round_one"] + counts["takes_round_two"]

    def per(name: str, chances: int) -> float | None:
        return counts[name] / chances if chances else None

    return BotReport(
        name=player.label,
        spec=player.spec,
        sha256=player.hashes,
        cheats=player.cheats,
        deals_played=counts["deals"],
        take_rate_round_one=per("takes_round_one", counts["offers_round_one"]),
        take_rate_round_two=per("takes_round_two", counts["offers_round_two"]),
        contracts=contracts,
        made_rate=per("made", contracts),
        mean_value=per("values", contracts) if counts["values"] else None,
        coinched_rate=per("coinched", contracts) if counts["values"] else None,
        thrown_in_rate=per("thrown_in", counts["deals"]),
        capots=counts["capots"],
        drawn_matches=counts.get("drawn_matches", 0),
        points_lost_per_deal=per("points_lost", counts["deals"] - counts["thrown_in"]) if solver_loss else None,
        faults={kind: count for kind, count in faults.items() if count},
        fault_examples=tuple(example for tally, role in places for example in tally.examples[role])[:3],
        prompts=counts["prompts"],
        retries=counts["retries"],
        decisions=counts["decisions"],
        ms_per_decision=per("nanoseconds", counts["decisions"] * 10**6),
    )
