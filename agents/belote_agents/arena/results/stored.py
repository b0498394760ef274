"""Reading a stored result."""

import os
from pathlib import Path
from typing import Any, TypeAlias, get_args

from belote_agents.arena.results.kinds import RESULT, HeadToHeadResult, TournamentResult
from belote_agents.arena.results.partners import CrossPlayResult
from belote_agents.arena.results.studies import ComparisonResult, SplitResult, Study
from belote_agents.arena.results.suites import SuiteResult
from belote_env import Rules
from belote_env.storage.parsing import brief, first_problem, read_document

AnyResult: TypeAlias = (
    HeadToHeadResult | TournamentResult | SuiteResult | ComparisonResult | SplitResult | CrossPlayResult
)


def load_result(path: str | os.PathLike[str]) -> AnyResult:
    """Read a result that was saved as JSON."""
    from pydantic import TypeAdapter, ValidationError

    kinds: dict[str, Any] = {kind.kind: kind for kind in get_args(AnyResult)}
    try:
        fields = RESULT.read(read_document(Path(path)))
        kind = kinds.get(str(fields.get("kind")).lower())
        if kind is None:
            raise ValueError(f'its "kind" should be one of {", ".join(kinds)}, not {brief(fields.get("kind"))}')
        result: AnyResult = TypeAdapter(kind).validate_python(fields | {"games": ()})
        Rules.of(result.rules)
        _check_names(result)
    except ValidationError as error:
        raise ValueError(f"Cannot read the result {path}: {first_problem(error)}.") from None
    except ValueError as error:
        raise ValueError(f"Cannot read the result {path}: {str(error).rstrip('.')}.") from None
    return result


def _check_names(result: AnyResult) -> None:
    known = {bot.name for bot in result.bots} | set(result.opponents if isinstance(result, SuiteResult) else ())
    if isinstance(result, HeadToHeadResult):
        used = {result.a, result.b}
    else:
        used = {name for score in result.scores for name in (score.a, score.b)}
        used |= set() if isinstance(result, Study | CrossPlayResult) else {rating.name for rating in result.ratings}
    if isinstance(result, CrossPlayResult) and len(result.scores) != len(set(result.members)) ** 2:
        raise ValueError('its "scores" should have one for each pair of its "members"')
    if isinstance(result, SuiteResult) and len(result.beside_stranger) != len(result.matches):
        raise ValueError('its "beside_stranger" and "matches" should each have one score for each bot')
    if not result.bots:
        raise ValueError("it lists no bots")
    if used - known:
        raise ValueError(f'it scores {brief(min(used - known))}, which is not among its "bots"')
