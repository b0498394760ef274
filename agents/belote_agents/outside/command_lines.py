"""Reading and writing a command line in the way of this system. No shell ever runs one."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from pathlib import Path

from belote_agents.outside.fault import BotNotFound

_IS_WINDOWS = os.name == "nt"
_BATCH_SUFFIXES = (".bat", ".cmd")
_PROGRAM_SUFFIXES = (".com", ".exe", *_BATCH_SUFFIXES)
# PowerShell's single quotes count only around a whole word, so that C:\Users\O'Brien needs none.
_WINDOWS_WORD = re.compile(r"""'([^']*)'(?!\S)|((?:\\[\\"]|"(?:\\[\\"]|[^"])*+"|[^\s"])++)|(")""")


def split_line(line: str) -> list[str]:
    try:
        return windows_words(line) if _IS_WINDOWS else shlex.split(line)
    except ValueError as error:
        raise BotNotFound(f"Cannot read the command {line!r}: {error}.") from None


def join_line(words: Iterable[object]) -> str:
    """A line for a person to paste."""
    return (windows_line if _IS_WINDOWS else shlex.join)(map(str, words))


def windows_words(line: str) -> list[str]:
    """As Windows programs read their arguments: a backslash is special only before a double quote."""

    def unquoted(found: re.Match[str]) -> str:
        pairs, odd = divmod(len(found[1]), 2)
        return "\\" * pairs + '"' * odd

    words = _WINDOWS_WORD.findall(line)
    if any(stray for _, _, stray in words):
        raise ValueError("No closing quotation")
    return [literal or re.sub(r'(\\*)"', unquoted, word) for literal, word, _ in words]


def windows_line(words: Iterable[str]) -> str:
    """Unlike `subprocess.list2cmdline`, it also quotes the marks that cmd.exe and PowerShell act on."""
    return " ".join(
        word if re.fullmatch(r"[\w+=:./\\-]+", word) else '"' + subprocess.list2cmdline([f" {word}"])[2:]
        for word in words
    )


def program_files(program: str) -> list[str]:
    """The files that a program's name may stand for."""
    lacks_suffix = _IS_WINDOWS and not program.lower().endswith(_PROGRAM_SUFFIXES)
    return [program + suffix for suffix in _PROGRAM_SUFFIXES] if lacks_suffix else [program]


def read_command(line: str) -> list[str]:
    """The words of a `cmd:` spec, once it is known that they can be run."""
    if not (words := split_line(line)):
        raise BotNotFound('A cmd: spec needs a command, as in "cmd:node bot.js".')
    program, *arguments = words
    # By folder first, as a shell looks. Windows itself would try the folder of our own Python, and only for an .exe.
    found = (shutil.which(name, path=at or ".") for at in os.get_exec_path() for name in program_files(program))
    if (file := next(filter(None, found), None)) is None:
        raise BotNotFound(f"Cannot run the program {program!r}. {_advice(program)}.")
    if not _IS_WINDOWS:
        return words
    command = [str(Path(file).absolute()), *arguments]
    if file.lower().endswith(_BATCH_SUFFIXES) and re.search(r'["%\r\n]', "".join(command)):
        raise BotNotFound(f'Cannot run {file} with % or " on its line, since cmd.exe would act on them. Remove them.')
    return command


def _advice(program: str) -> str:
    if not os.path.isfile(program):  # noqa: PTH113
        return "Check its name, and put a path that has spaces in quotes"
    if _IS_WINDOWS:
        return 'Name its interpreter first, as in "cmd:python bot.py"'
    return f"Make it executable and write ./{program}"
