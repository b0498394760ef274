"""The keys and types of a game record, and replaying them into a game."""

from typing import Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, ValidationError

from belote_env.checks import unknown
from belote_env.errors import located
from belote_env.game.deal import Deal
from belote_env.game.match import Match
from belote_env.game.notation import parse_deck, split_names, standard_ids
from belote_env.game.raw import game_in, records_of
from belote_env.game.replaying import apply_while_legal
from belote_env.game.rules import Rules
from belote_env.storage.parsing import brief, lower_keys


class _Fields(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    @classmethod
    def checked(cls, fields: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
        key = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            raise unknown("key", key[:40], cls.model_fields)
        raise ValueError(f'"{key}" cannot be {brief(fields[key])}' if key in fields else f'the key "{key}" is missing')


class _Deal(_Fields):
    dealer: int
    deck: str | list[Any]
    totals: list[int] = [0, 0]
    carried: int = 0
    actions: str | list[Any]
    result: str | None = None
    scores: list[int] | None = None

    def dealt(self, rules: Rules) -> Deal:
        totals: Any = self.totals
        return Deal(self.deck, self.dealer, rules, totals=totals, carried=self.carried)

    def replay(self, deal: Deal) -> None:
        self._compare(dealer=deal.dealer, totals=list(deal.totals), carried=deal.carried)
        ids = standard_ids(self.actions, game_in(deal)) if isinstance(self.actions, str) else []
        applied = apply_while_legal(records_of(deal), np.array(ids, np.int64))
        if not ids or applied < len(ids):
            self._apply_from(applied, deal)
        if not deal.is_over and (self.result is not None or self.scores is not None):
            raise ValueError(
                f"action {len(deal.actions) + 1} is missing: the deal has a result, but its actions stop early"
            )
        self._compare(result=deal.result, scores=list(deal.scores))

    def _apply_from(self, first: int, deal: Deal) -> None:
        """One action at a time, which reads any way of writing it and explains a refusal."""
        actions = split_names(self.actions) if isinstance(self.actions, str) else self.actions
        for number, action in enumerate(actions[first:], first + 1):
            try:
                deal.apply(action)
            except ValueError as error:
                raise ValueError(f"action {number} ({brief(action, 20)}): {error}") from None

    def _compare(self, **replayed: Any) -> None:
        for key, value in replayed.items():
            stored = getattr(self, key) if key in self.model_fields_set else None
            if stored is not None and (stored.strip().lower() if isinstance(stored, str) else stored) != value:
                raise ValueError(f'"{key}" is {brief(stored)}, but replaying the game gives {value!r}')


class _Substitution(_Fields):
    deal: int = 0
    action: int
    players: list[str]


class _Game(_Fields):
    format: str
    version: int
    rules: str | dict[str, Any] = "standard"
    players: list[str] = []
    substitutions: list[Any] = []
    info: dict[str, Any] = {}


class _LoneDeal(_Deal, _Game):
    def game(self, rules: Rules) -> Deal:
        self.replay(deal := self.dealt(rules))
        return deal


class _Match(_Game):
    seed: int | None = 0
    slot: int = 0
    episode: int = 0
    deals: list[Any]
    next_decks: list[str | list[Any]] = []

    def game(self, rules: Rules) -> Match:
        if not self.deals:
            raise ValueError("a match needs at least one deal")
        deals, decks = [], []
        for number, fields in enumerate(self.deals, 1):
            with located(f"deal {number}: "):
                deals.append(_Deal.checked(lower_keys(fields)))
                decks.append(deals[-1].dealt(rules).deck)
        with located("next_decks: "):
            decks += [tuple(parse_deck(deck)) for deck in self.next_decks]
        match = Match(self.seed, rules, dealer=deals[0].dealer, decks=decks, slot=self.slot, episode=self.episode)
        before = None
        for number, stored in enumerate(deals, 1):
            with located(f"deal {number}: "):
                if match.deal is before:
                    raise ValueError("the match is already over" if match.is_over else "the deal before is unfinished")
                stored.replay(before := match.deal)
        return match


def read_game(fields: dict[str, Any]) -> tuple[Deal | Match, tuple[str, ...], dict[str, Any], tuple[Any, ...]]:
    """The fields of a `GameRecord`."""
    stored = _Match.checked(fields) if "deals" in fields else _LoneDeal.checked(fields)
    rules = stored.rules
    if isinstance(rules, dict):
        rules = {key: value.lower() if isinstance(value, str) else value for key, value in lower_keys(rules).items()}
    with located("substitutions: "):
        changes = [_Substitution.checked(lower_keys(change)) for change in stored.substitutions]
    substitutions = tuple((change.deal, change.action, change.players) for change in changes)
    return stored.game(Rules.of(rules)), tuple(stored.players), stored.info, substitutions
