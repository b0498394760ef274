"""The command that turns game records into training data or flat rows."""

import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from belote_env import GameRecord

_OTHER_FORMATS = (".html", ".json", ".jsonl", ".md", ".parquet", ".pdf", ".tex", ".tsv", ".txt", ".xlsx")


def export(
    records: Annotated[list[Path], typer.Argument(help="Files of game records, plain or gzipped.")],
    out: Annotated[Path, typer.Option(help="The file to create: .npz for arrays, or .csv for rows.")],
    player: Annotated[str | None, typer.Option(help="Keep only the decisions of the player with this name.")] = None,
    encoding: Annotated[str, typer.Option(help="compact, history, per_suit or situated.")] = "compact",
    suit_order: Annotated[str, typer.Option(help="absolute, trump_first or sorted.")] = "absolute",
    scores: Annotated[bool, typer.Option("--scores", help="Add the match totals to observations.")] = False,
    declarations: Annotated[
        bool | None, typer.Option(help="Observe declarations. Default: if any record has them.")
    ] = None,
    rows: Annotated[str, typer.Option(help="A .csv has a row for each of the plays, or of the decisions.")] = "plays",
    cost: Annotated[bool, typer.Option("--cost", help="Add each decision's cost by the solver. Slow.")] = False,
) -> None:
    """Export game records as arrays for imitation learning, or as rows for analysis."""
    from belote_env import Encoding
    from belote_env.storage.imitation import export_arrays
    from belote_env.storage.records import records_in
    from belote_env.typed import read_choice

    games = records_in(records)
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
    layout = Encoding(read_choice(encoding), read_choice(suit_order), scores)
    count = export_arrays(games, out, layout, player, declarations=declarations)
    typer.echo(f"Wrote {count:,} decisions to {out}.")


def _export_rows(games: Iterable["GameRecord"], out: Path, kind: str, cost: bool) -> None:
    from belote_agents.analysis.rows import each_decision, each_play, in_column_order
    from belote_agents.arena.results.tables import write_csv
    from belote_env.checks import choice_index
    from belote_env.storage.files import move_to_new, require_new

    by_decision = choice_index("kind of rows", kind, ("plays", "decisions"))
    if cost and not by_decision:
        raise ValueError("Only a decision has a cost. Add --rows decisions.")
    require_new(out)
    columns, count = dict[str, None](), 0
    with (
        tempfile.TemporaryDirectory(dir=out.parent, prefix=".export-") as scratch,
        Path(scratch, "waiting").open("w+", encoding="ascii") as waiting,  # The last game may add columns.
    ):
        for row in each_decision(games, cost) if by_decision else each_play(games):
            waiting.write(f"{json.dumps(row)}\n")
            columns |= dict.fromkeys(row)
            count += 1
        if not count:
            raise ValueError(f"The records hold no {kind}.")
        waiting.seek(0)
        with Path(scratch, "table").open("w", encoding="utf-8", newline="") as table:
            write_csv(table, in_column_order(columns), map(json.loads, waiting))
        move_to_new(Path(scratch, "table"), out)
    typer.echo(f"Wrote {count:,} {kind} to {out}.")
