"""How agents learn: three learners over shared networks, opponents, evaluation and run folders."""

from typing import TYPE_CHECKING

from belote_env.lazy import lazy_exports

if TYPE_CHECKING:
    from belote_training.best_response import Exploitability, exploit
    from belote_training.learners.sb3.vec_env import SeatVecEnv
    from belote_training.runs import TrainResult, train

# A lazy export has a row here, a name in __all__ and an import under TYPE_CHECKING.
_HOMES = {
    "best_response": ("Exploitability", "exploit"),
    "learners.sb3.vec_env": ("SeatVecEnv",),
    "runs": ("TrainResult", "train"),
}
__getattr__ = lazy_exports(__name__, _HOMES)

__all__ = ["Exploitability", "SeatVecEnv", "TrainResult", "exploit", "train"]
