"""The classic game with declarations, put together."""

from dataclasses import replace

from belote_env.engine.classic.game import CLASSIC
from belote_env.engine.classic.scoring import score_lines
from belote_env.engine.declarations import play

DECLARING = replace(
    CLASSIC,
    record=play.RECORD,
    kernels=CLASSIC.kernels._replace(
        start_deal=play.start_deal,
        play_card=play.declare_and_play,
        outcome=play.outcome,
        pack_own_words=play.pack_own_words,
        switch_bits=play.switch_bits,
    ),
    implied={"declarations": True},
    presets={"ffb-declarations": {**CLASSIC.presets["ffb"], "declarations": True}},
    worst_margin=lambda switches: CLASSIC.worst_margin(switches) + play.MOST_POINTS,
    has_declarations=True,
    score_lines=lambda state: score_lines(state, tuple(state["declared"].tolist())),
)
