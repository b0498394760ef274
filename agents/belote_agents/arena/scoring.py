"""From a pairing's tally to its score, and whether that score is known well enough to stop."""

from belote_agents.arena.play.counts import PROMPTS
from belote_agents.arena.play.pairing import DECIDED, Pairing, is_erratic, stopped_by
from belote_agents.arena.play.tally import LUCK_UNITS, Tally
from belote_agents.arena.results.figures import Interval, LuckFree, Score
from belote_agents.arena.results.luck import luck_free_estimate
from belote_agents.arena.results.statistics import bin_sizes, mean_interval, reach_of, variance, win_rate_interval
from belote_agents.arena.results.tables import plus_or_minus
from belote_agents.outside.fault import FAULT_KINDS


def score(pairing: Pairing, tally: Tally) -> Score:
    decks, total, squares, play_squares, wins, win_squares = tally.sums.tolist()
    independent, terms = 2 * variance(2 * decks, total, play_squares), pairing.terms
    alike, sequential = pairing.first.is_same_bot(pairing.second), terms.until is not None
    kind = {"alike": alike, "erratic": pairing.is_erratic, "sequential": sequential}
    interval = mean_interval(tally.bins / 2, decks, squares / 4, terms.worst_margin, telling=None, **kind)
    return Score(
        a=pairing.first.label,
        b=pairing.second.label,
        margin=total / (2 * decks),
        ci95=interval,
        deals=decks,
        win_rate=0.5 + wins / (4 * decks) if terms.matches else None,
        win_rate_ci95=win_rate_interval(decks, wins, win_squares, sequential=sequential) if terms.matches else None,
        variance_removed=1 - variance(decks, total, squares) / independent if decks > 1 and independent else None,
        margins=tuple(margin / 2 for margin, _ in tally.kept) if terms.keep_margins else None,
        luck_free=_luck_free(pairing, tally, interval),
    )


def _luck_free(pairing: Pairing, tally: Tally, plain: Interval) -> LuckFree | None:
    if (reference := pairing.terms.reference) is None or tally.luck is None:
        return None
    sizes, tested = bin_sizes(tally.decks, len(tally.bins)), pairing.players[pairing.tested]
    is_reference = tested.is_same_bot(reference)  # Its errors, like its opponent's, then show on the many fresh decks.
    return luck_free_estimate(
        pairing.first.label,
        reference.spec,
        tally.bins[: len(sizes)] / 2,
        tally.luck[: len(sizes)] / (2 * LUCK_UNITS),
        sizes,
        plain,
        bound=pairing.terms.worst_margin,
        departing=tally.decks if is_reference else tally.departing,
        erratic=is_erratic(tested) and not is_reference,
        sequential=pairing.terms.until is not None,
    )


def is_known(pairing: Pairing, tally: Tally) -> bool:
    """Whether the contest has what its `until` asks for."""
    if (until := pairing.terms.until) is None or not tally.decks:
        return False
    value, (low, high) = score(pairing, tally).best_estimate
    return low > 0 or high < 0 if until == DECIDED else reach_of(value, (low, high)) <= float(until)


def require_answers(pairing: Pairing, so_far: Tally, chunk: Tally) -> None:
    """Stop before a chunk is counted in which a language model ran out of time, or its process died."""
    for role, bot in enumerate(pairing.players[:2]):
        asks_model = any(part.asks_model for part in bot.parts) or (so_far.counts + chunk.counts)[role, PROMPTS]
        faults = dict(zip(FAULT_KINDS, chunk.faults[role], strict=True))
        if asks_model and faults["exit"]:
            raise stopped_by(bot, "exited while its model was being asked")
        if asks_model and faults["timeout"]:
            slow = "If the model is just slow, start a new contest with a longer --timeout"
            raise stopped_by(bot, f"had no reply from its model within {pairing.terms.timeout:g} seconds. {slow}")


def margin_so_far(pairing: Pairing, tally: Tally) -> str:
    return f"margin {plus_or_minus(*score(pairing, tally).best_estimate)}"
