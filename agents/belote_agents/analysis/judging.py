"""Reviewing a deal: each choice is judged on what its seat could know, and only then set beside the real hands."""

import os
from dataclasses import dataclass, field, replace
from typing import Literal, TypeAlias

import numpy as np

from belote_agents.analysis.measuring import Losses, Shortfall, shortfall
from belote_agents.analysis.outcomes import averages, main_reason
from belote_agents.analysis.trials import Trials
from belote_agents.arena.results.figures import Interval
from belote_agents.arena.results.statistics import weighted_interval
from belote_agents.networks.player_model import predict
from belote_agents.protocol.agent import Agent, probabilities
from belote_agents.registry.making import make
from belote_agents.table.players import enter
from belote_agents.values.play_outs import play_out_values
from belote_agents.values.players import CompiledPolicy
from belote_agents.values.solved import solved_values
from belote_env import Deal, Rules, View, Views
from belote_env.checks import whole_number
from belote_env.engine.actions import PASS
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import take_states
from belote_env.game.deal import positions
from belote_env.game.raw import game_in, records_of
from belote_env.game.sampler import MAX_COUNT, position_seed
from belote_env.seeding import checked_seed, derive_seed

Verdict: TypeAlias = Literal["forced", "sound", "unlucky", "unclear", "doubtful", "mistake"]
AdviserLike: TypeAlias = str | os.PathLike[str] | Agent | None

_WORLDS, _FEWEST_WORLDS = 600, 100
_LEAST_COST, _LARGE_COST, _LEAST_BAD_LUCK = 5, 15, 40  # In the game's `card_unit`, which is two points in contrée.
_MOST_RIVAL_BIDS = 3
_SOLVED_WORLDS = 40, 100, 300  # In the first trick, the second, and later, when solving is quick.


@dataclass(frozen=True, kw_only=True)
class Judgement:
    """One bid or card of a deal. Costs are in points of the deal's margin, for the side of `seat`.

    Attributes:
        seat: Who chose it.
        action: Its id.
        verdict: `"mistake"` if it clearly gives up points on average, and `"doubtful"` if it only seems to. It is
            `"sound"` if it is shown to give up little, or `"unlucky"` if it then cost much in this deal. It is
            `"unclear"` if the samples show neither, and `"forced"` if there was no choice.
        rival: The action that looked best from the seat's view, or `None` if no other looked better than `action`.
        cost: What `action` gives up against `rival`, on average over the deals that the seat could not tell apart.
            It is 0 without a rival, and negative if the rival proved worse.
        ci95: The 95% interval of `cost`, if there is a rival.
        highest_cost: The most that it may give up against any action that was tried, at the top of a 95% interval.
        averages: For `action`, and for `rival` or else the closest other action, the means of the play-outs behind the
            verdict, such as `"margin"`, `"made"` and `"trick_points"`.
        reason: For a card that is a mistake or doubtful, where most of `cost` is lost: in the `"contract"`, a
            `"capot"`, or card `"points"`.
        open_costs: By action, what it gives up in the real deal, if all then play perfectly with open cards. It has
            every legal card, or else the bids that were compared.
    """

    seat: int
    action: int
    verdict: Verdict
    rival: int | None = None
    cost: float = 0.0
    ci95: Interval | None = None
    highest_cost: float = 0.0
    averages: dict[int, dict[str, float]] = field(default_factory=dict)
    reason: str | None = None
    open_costs: dict[int, int] = field(default_factory=dict)

    @property
    def open_cost(self) -> int:
        """The open-card cost of `action`."""
        return self.open_costs.get(self.action, 0)


def review(
    deal: Deal, adviser: AdviserLike = None, *, worlds: int = _WORLDS, seed: int = 0, allow_code: bool = False
) -> list[Judgement]:
    """Judge every bid and card of a deal, finished or not, in the order of `deal.actions`.

    Args:
        deal: The deal, after its last action.
        adviser: Who finishes the sampled deals, as in `advise`. The default is `expert`.
        worlds: The deals to sample for measuring a choice that looks wrong, or several times as many where the doubt
            is large. More find smaller mistakes, and leave fewer choices unclear.
        seed: Names the samples. With the position, it decides the verdict.
        allow_code: Let a policy file import its custom network.
    """
    if not isinstance(deal, Deal):
        raise ValueError(f"review takes a Deal, not a {type(deal).__name__}. For a match, review each of its `deals`.")
    return Reviewer(deal.rules, adviser, worlds=worlds, seed=seed, allow_code=allow_code).review(deal)


class Reviewer:
    """`review` for many deals under one set of rules. One thread may use it at a time."""

    def __init__(
        self,
        rules: Rules,
        adviser: AdviserLike = None,
        *,
        worlds: int = _WORLDS,
        seed: int = 0,
        allow_code: bool = False,
    ) -> None:
        self._worlds = whole_number("The number of worlds", worlds, _FEWEST_WORLDS, MAX_COUNT)
        self._seed = derive_seed(checked_seed(seed), "review")
        player = enter("expert" if adviser is None else adviser, rules, allow_code=allow_code, as_adviser=True)
        self._trials, self._adviser = Trials(player, "pretrained"), player.spec

    def __str__(self) -> str:
        return f"Reviewed with {self._worlds:,} worlds, and the adviser {self._adviser}."

    def review(self, deal: Deal) -> list[Judgement]:
        return [
            self._in_hindsight(self.judge(position.view(position.to_act), action), position, deal)
            for position, action in zip(positions(deal), deal.actions, strict=False)
        ]

    def judge(self, view: View, action: int) -> Judgement:
        """The verdict on a choice. It is given the view alone, so no hidden card can sway it."""
        if len(view.legal_actions()) == 1:
            return Judgement(seat=view.seat, action=action, verdict="forced")
        unit, key = game_in(view).scale.card_unit, position_seed(self._seed, view)
        losses = Losses(_LEAST_COST * unit, _LARGE_COST * unit)
        with self._trials.of(view, key) as trial:
            found = shortfall(trial, action, self.rivals(view, action), self._worlds, losses, key)
        verdict, (rivals, own) = _verdict(found, losses, view, action), found.outcomes.T
        has_reason = verdict in ("mistake", "doubtful") and view.trump is not None
        judgement = Judgement(
            seat=view.seat,
            action=action,
            verdict=verdict,
            highest_cost=found.ceiling,
            averages={action: averages(own, found.weights), found.rival: averages(rivals, found.weights)},
            reason=main_reason(own, rivals, found.weights) if has_reason else None,
        )
        if not found.is_measured:
            return judgement
        return replace(judgement, rival=found.rival, cost=found.points, ci95=found.ci95)

    def rivals(self, view: View, action: int) -> list[int]:
        """Among dozens of bids, some absurd one would fool the adviser. So only those that it likes better are tried,
        or else the one that it likes next."""
        others = [other for other in view.legal_actions() if other != action]
        if view.trump is not None or len(others) <= _MOST_RIVAL_BIDS:
            return others
        if isinstance(bidder := self._trials.expert.stand_in(view), CompiledPolicy):
            predict(bidder.network.model, records_of(view)[0])
            liking = bidder.network.model.logits
        else:
            liking = probabilities(bidder, Views([view]))[0]
        liked = sorted(others, key=lambda bid: -liking[bid])[:_MOST_RIVAL_BIDS]
        return [bid for bid in liked if liking[bid] > liking[action]] or liked[:1]

    def _in_hindsight(self, judgement: Judgement, position: Deal, end: Deal) -> Judgement:
        """Add the open-card costs, which can only turn a sound choice into an unlucky one."""
        if judgement.verdict == "forced":
            return replace(judgement, open_costs={judgement.action: 0})
        action, view, side = judgement.action, position.view(judgement.seat), judgement.seat % 2
        if position.trump is None:
            bidder, bids = self._trials.expert.stand_in(view), sorted({action, PASS, *self.rivals(view, action)})
            values = {bid: _open_worth_of_bid(position, bid, bidder) for bid in bids}
            # Some other bid is nearly always better in hindsight, so a bid has failed only if it lost the deal.
            may_have_failed = action != PASS and end.scores[side] < end.scores[1 - side]
        else:
            solved = solved_values(records_of(position))[0][0]
            values, may_have_failed = {card: int(solved[card]) for card in view.legal_actions()}, True
        costs = {other: max(values.values()) - value for other, value in values.items()}
        has_failed = may_have_failed and costs[action] >= _LEAST_BAD_LUCK * game_in(view).scale.card_unit
        verdict = "unlucky" if has_failed and judgement.verdict == "sound" else judgement.verdict
        return replace(judgement, verdict=verdict, open_costs=costs)


def _verdict(found: Shortfall, losses: Losses, view: View, action: int) -> Verdict:
    if found.is_measured and found.points >= losses.least and found.ci95[0] > 0:
        return "mistake" if found.is_clear and (view.trump is None or _others_agree(found, action)) else "doubtful"
    return "sound" if found.ceiling < losses.large else "unclear"


def _others_agree(found: Shortfall, card: int) -> bool:
    """Whether the rival gains under perfect play too. If not, the loss may be the adviser's own, later in the deal.

    With open cards nobody has to guess, so two cards often tie. Then the heuristic bot must lose with the card too.
    """
    count = _SOLVED_WORLDS[min(found.deals["num_played"][0] // 4, 2)]
    marks = (np.arange(count) + 0.5) / count * found.weights.sum()
    values, _ = solved_values(take_states(found.deals, np.searchsorted(found.weights.cumsum(), marks)))
    if gain := (values[:, found.rival] - values[:, card]).sum():
        return bool(gain > 0)
    gains = play_out_values(found.deals, np.array([found.rival, card]), [make("heuristic-v1")]) @ (1, -1)
    return weighted_interval(gains, found.weights, 2 * DEAL_POINTS)[1][0] > 0


def _open_worth_of_bid(position: Deal, bid: int, bidder: Agent) -> int:
    """The margin of the side to act, if `bidder` finishes the auction and the solver plays the cards."""
    deal = position.copy()
    deal.apply(bid)
    while deal.phase == "bidding":
        deal.apply(bidder.act(deal.view(deal.to_act)))
    if deal.is_over:
        return 0
    worth = int(solved_values(records_of(deal))[0].max())
    return worth if deal.to_act % 2 == position.to_act % 2 else -worth
