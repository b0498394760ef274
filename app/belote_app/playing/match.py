"""A person's match against bots. It never waits for input: its caller says when each move is made."""

from collections.abc import Iterable, Mapping

from belote_agents.registry.built_ins import using_meanings
from belote_agents.table.games import Table
from belote_agents.table.kernels import LEARNER
from belote_agents.table.players import Player
from belote_agents.table.seating import Seating
from belote_app.playing.saving import PERSON, SavedGames
from belote_env import Deal, GameRecord, Match
from belote_env.engine.episode import new_slots
from belote_env.game.raw import match_slots, records_of
from belote_env.seeding import signed


class LiveMatch:
    """The person holds seat 0. Every move is saved before the call that made it returns.

    Args:
        records: One match, or a series of single deals whose `info` has their `seed` and their `deck`'s number.
        bots: Each bot, under its name in the records.
        to_come: The rest of a series. Each deal joins `records` when the one before it is over.
    """

    def __init__(
        self,
        file: SavedGames,
        records: Iterable[GameRecord],
        bots: Mapping[str, Player],
        to_come: Iterable[GameRecord] = (),
    ) -> None:
        self.file, self.records, self._bots, self._to_come = file, list(records), bots, iter(to_come)
        self._seatings: dict[tuple[str, ...], Seating] = {}
        self._table: tuple[GameRecord, Table] | None = None
        self._deal_next()

    @property
    def deals(self) -> list[Deal]:
        """Every deal so far, the current one last."""
        return self.deals_from(0)

    def deals_from(self, first: int) -> list[Deal]:
        """Deal number `first`, from 0, and those after it. The earlier ones cost nothing."""
        game = self.records[0].game
        return list(game.deals[first:]) if isinstance(game, Match) else [each.deals[0] for each in self.records[first:]]

    @property
    def deal(self) -> Deal:
        return self.records[-1].deals[-1]

    @property
    def players(self) -> tuple[str, ...]:
        """Who sits at each seat now."""
        record = self.records[-1]
        return record.players_at(len(self.deal.actions), deal=len(record.deals) - 1)

    @property
    def is_over(self) -> bool:
        return self.deal.is_over

    @property
    def awaits_person(self) -> bool:
        return self.deal.to_act == PERSON

    def play(self, action: int, seconds: float | None = None) -> None:
        """Make the person's move, which took them this long. An illegal one raises an error and changes nothing."""
        if not self.awaits_person:
            raise ValueError("It is not your turn.")
        record, deal = self.records[-1], self.deal
        place = len(record.deals) - 1, len(deal.actions)
        deal.apply(action)
        if seconds is not None:
            _note_time(record, *place, seconds)
        self._moved()

    def move_bots(self) -> None:
        """Let at most one bot think, with any moves around it that take no time. It stops at the end of a deal."""
        with using_meanings(self.records[-1].info.get("meanings")):
            deal, table = self.deal, self._current_table()
            before = len(deal.actions)
            table.advance(table.games)
            if len(deal.actions) == before and (code := table.movers.item()) >= 0:
                with table.asking():
                    table.move(code, table.games)
        self._moved()

    def save(self) -> None:
        self.file.save(self.records)

    def close(self) -> None:
        """Stop any bots that run in other processes."""
        for seating in self._seatings.values():
            seating.close()

    def _moved(self) -> None:
        self._deal_next()
        self.save()

    def _deal_next(self) -> None:
        if (not self.records or self.is_over) and (following := next(self._to_come, None)):
            self.records.append(following)

    def _current_table(self) -> Table:
        record, states, names = self.records[-1], records_of(self.deal), self.players
        if isinstance(record.game, Match):
            seed, slots = record.game.seed, match_slots(record.game)
        else:
            seed, slots = record.info["seed"], new_slots(1, signed(record.info["seed"]), record.info["deck"], 0)
        if self._table and self._table[0] is record:
            self._table[1].take_over(states, slots, same_episodes=True)
            return self._table[1]
        if names not in self._seatings:
            self._seatings[names] = Seating.fixed([LEARNER, *(self._bots[name] for name in names[1:])])
        self._table = record, Table(states, slots, self._seatings[names], seed, asks_forced=True)
        return self._table[1]


def _note_time(record: GameRecord, deal: int, action: int, seconds: float) -> None:
    """`info["seconds"]` has a list for each deal, which has an entry for each action up to the last timed one."""
    by_deal = record.info.setdefault("seconds", [])
    by_deal += [[] for _ in range(len(by_deal), deal + 1)]
    by_deal[deal] += [*[None] * (action - len(by_deal[deal])), round(seconds, 2)]
