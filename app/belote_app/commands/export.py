"""The command that turns game records into training data or flat rows."""

from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer

_OTHER_FORMATS = (".html", ".json", ".jsonl", ".md", ".parquet", ".pdf", ".tex", ".tsv", ".txt", ".xlsx")


def export(
    records: Annotated[list[Path], typer.Argument(help="Files of game records, plain or gzipped.")],
    out: Annotated[Path, typer.Option(help="The file to create: .npz for arrays, or .csv for rows.")],
    player: Annotated[str | None, typer.Option(help="Keep only the decisions of the player with this name.")] = None,
    encoding: Annotated[str, typer.Option(help="compact, history or per_suit.")] = "compact",
    suit_order: Annotated[str, typer.Option(help="absolute, trump_first or sorted.")] = "absolute",
    scores: Annotated[bool, typer.Option("--scores", help="Add the match totals to observations.")] = False,
    declarations: Annotated[
        bool | None, typer.Option(help="Observe declarations. Default: as the first record.")
    ] = None,
    rows: Annotated[str, typer.Option(help="A .csv has a row for each of the plays, or of the decisions.")] = "plays",
    cost: Annotated[bool, typer.Option("--cost", help="Add each decision's cost by the solver. Slow.")] = False,
) -> None:
    """Export game records as arrays for imitation learning, or as rows for analysis."""
    from belote_env import Encoding, read_records
    from belote_env.storage.imitation import export_arrays
    from belote_env.typed import read_choice

    games = (record for path in records for record in read_records(path))
    if out.suffix.lower() == ".csv":
        if (encoding, suit_order, scores, declarations, player) != ("compact", "absolute", False, None, None):
            raise ValueError(
                "--player, --encoding, --suit-order, --scores and --declarations shape arrays. "
                "Leave them out, or name a .npz."
            )
        return _export_rows(games, out, read_choice(rows), cost)
    if cost or read_choice(rows) != "plays":
        raise ValueError(f"--rows and --cost write a table, so the name {out} must end in .csv.")
    if out.suffix.lower() in _OTHER_FORMATS:
        raise ValueError(f"export writes .npz and .csv, and {out} would not be what its name says. Change its ending.")
    first = list(islice(games, 1))
    if declarations is None:
        declarations = any(record.game.rules.declarations for record in first)
    layout = Encoding(read_choice(encoding), read_choice(suit_order), scores, declarations=declarations)
    count = export_arrays(chain(first, games), out, layout, player)
    typer.echo(f"Wrote {count:,} decisions to {out}.")


def _export_rows(games: Any, out: Path, kind: str, cost: bool) -> None:
    from belote_agents import decision_rows, play_rows
    from belote_agents.arena.results.tables import as_csv
    from belote_env.errors import choice_index
    from belote_env.storage.files import require_new, write_atomically

    by_decision = choice_index("kind of rows", kind, ("plays", "decisions"))
    if cost and not by_decision:
        raise ValueError("Only a decision has a cost. Add --rows decisions.")
    require_new(out)
    if not (rows := decision_rows(games, cost=cost) if by_decision else play_rows(games)):
        raise ValueError(f"The records hold no {kind}.")
    write_atomically(out, as_csv(rows).encode(), replace=False)
    typer.echo(f"Wrote {len(rows):,} {kind} to {out}.")
