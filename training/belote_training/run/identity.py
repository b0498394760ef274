"""What decides a run's result, so that a resume can tell whether it continues the same work."""

import logging
from typing import Any

from belote_agents.registry.contents import changed_contents, code_files, file_hashes, hashes_of
from belote_agents.registry.specs import built_in_spec, runs_code, split_spec
from belote_training.run.config import TrainConfig
from belote_training.run.folder import RunFolder, differences


def run_identity(config: TrainConfig) -> dict[str, Any]:
    contents = hashes_of(config.network.kind, code_files(config.network.kind)) if config.architecture.is_custom else {}
    for spec in config.agent_specs:
        contents |= file_hashes(spec)
        contents |= {part: name for part in split_spec(spec) if (name := built_in_spec(part))}
    return {"settings": config.settings(), "contents": contents}


def require_same_run(stored: dict[str, Any] | None, config: TrainConfig, folder: RunFolder) -> None:
    """Refuse what has changed since the checkpoint, and say what cannot be known."""
    now, log = run_identity(config), logging.getLogger(__name__)
    if stored is None:
        log.warning(
            "Warning: a checkpoint this old cannot tell whether its settings or its agents' files have changed."
        )
        return
    if conflicts := differences(stored["settings"], now["settings"]):
        raise ValueError(
            f"The checkpoint does not fit {folder.config_file}: {'; '.join(conflicts)}. Was that file edited? "
            "Undo the change, or start a new run with --start-from."
        )
    if changed := changed_contents(stored["contents"], now["contents"]):
        raise ValueError(
            f"Since the checkpoint in {folder.path}, this has changed: {', '.join(changed)}. "
            "Put back what the run began with, or start a new run with --start-from."
        )
    for spec in filter(runs_code, config.agent_specs):
        log.warning("Warning: %s looks unchanged, but libraries and files that it opens cannot all be checked.", spec)
