"""Bots from outside the package: Python classes, and programs in any language."""

from contextlib import suppress

from belote_agents.outside.python_bots import build_bot
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.loading import HelperClashError

CODE_PREFIXES = ("py:", "cmd:")
DEFAULT_TIMEOUT = 10.0


def make_outside(spec: str, seed: int) -> Agent:
    """The agent for a `py:` or `cmd:` spec. A Python class is built in this process, unless its helpers clash."""
    if spec.startswith("py:"):
        with suppress(HelperClashError):
            return build_bot(spec.removeprefix("py:").strip(), seed)
    return make_isolated(spec, seed, DEFAULT_TIMEOUT)


def make_isolated(spec: str, seed: int, timeout: float) -> Agent:
    """The agent for a `py:` or `cmd:` spec, in a process of its own. Its `close()` ends that process."""
    from belote_agents.outside.programs import HostedAgent, ProgramAgent

    prefix, _, target = spec.partition(":")
    return (HostedAgent if prefix == "py" else ProgramAgent)(target.strip(), seed, timeout)
