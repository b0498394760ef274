"""One pace for all the agents of a study, so that a guest cannot tell them apart by how long they think."""

import random
import tempfile
import time
from collections import deque
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from belote_agents.table.players import Player
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import PERSON_NAME, SavedGames
from belote_app.study.plan import Study
from belote_env import Deal, GameRecord
from belote_env.seeding import derive_seed

_TIMES_KEPT = 16
_STAGES = 9  # The bidding, and each trick.


class CommonPace:
    """A move takes as long as the slowest of the agents would have taken, whichever one makes it.

    The mover's own time is measured. For each other agent, one of its latest times at that stage of a deal is drawn.
    Forced moves and free ones count as two agents, so the wait does not show that a seat had no choice.
    """

    def __init__(self, study: Study, bots: Mapping[str, Player]) -> None:
        """It times each agent in a deal that no guest plays."""
        movers = [(name, is_forced) for name in bots for is_forced in (False, True)]
        self._times = [{mover: deque[float](maxlen=_TIMES_KEPT) for mover in movers} for _ in range(_STAGES)]
        self._random = random.Random()
        for name in bots:
            self._rehearse(study, bots, name)

    def move_bots(self, live: LiveMatch) -> list[float]:
        """`live.move_bots`, with the seconds to wait before showing each move that it makes."""
        deal, began = live.deal, time.perf_counter()
        before, mover = len(deal.actions), (live.players[deal.to_act], len(deal.legal_actions()) == 1)
        live.move_bots()
        taken = time.perf_counter() - began  # Only the first move needed thought.
        first, *later = (_stage(deal, action) for action in range(before, len(deal.actions)))
        self._times[first][mover].append(taken)
        return [max(0, self._slowest(first, mover) - taken), *map(self._slowest, later)]

    def _slowest(self, stage: int, left_out: tuple[str, bool] | None = None) -> float:
        others = (times for mover, times in self._times[stage].items() if times and mover != left_out)
        return max(map(self._random.choice, others), default=0)

    def _rehearse(self, study: Study, bots: Mapping[str, Player], name: str) -> None:
        """The first deal is not timed, since an agent may load or compile code in it."""
        seed, players = derive_seed(study.plan.seed, "pace"), (PERSON_NAME, name, name, name)
        info = {"seed": seed, "meanings": study.plan.meanings}
        deals = (GameRecord(Deal.from_seed(seed, n, rules=study.rules), players, info | {"deck": n}) for n in range(2))
        with (
            tempfile.TemporaryDirectory() as folder,
            closing(LiveMatch(SavedGames(Path(folder, "games.jsonl")), [], bots, deals)) as live,
        ):
            while not live.is_over:
                if live.awaits_person:
                    live.play(live.deal.legal_actions()[-1])  # A bid if there is one, so that cards are played.
                elif len(live.records) == 1:
                    live.move_bots()
                else:
                    self.move_bots(live)


def _stage(deal: Deal, action: int) -> int:
    return max(0, 1 + (action - len(deal.bids)) // 4)
