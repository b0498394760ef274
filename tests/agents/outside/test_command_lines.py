import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from belote_agents import head_to_head, make
from belote_agents.outside.command_lines import join_line, windows_line, windows_words
from processes import only_on_windows

PROGRAM = """
import json, sys
with open("arguments.log", "w") as file:
    json.dump(sys.argv[1:], file)
for message in map(json.loads, sys.stdin):
    if message["type"] != "new_game":
        reply = {"version": 1, "id": message.get("id"), "action": message.get("legal", [0])[-1]}
        sys.stdout.buffer.write(json.dumps(reply).encode() + b"\\r\\n")
        sys.stdout.flush()
"""


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (file := tmp_path / "O'Brien & fils" / "mon bot é.py").parent.mkdir()
    file.write_text(PROGRAM)
    return file


def arguments_seen_by(*words):
    assert not head_to_head(f"cmd:{join_line(words)}", "basic", deals=1, partner="basic").bots[0].faults
    return json.loads(Path("arguments.log").read_text())


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (r"python C:\bots\new\bot.py  -n 3", ["python", r"C:\bots\new\bot.py", "-n", "3"]),
        (r'"C:\Program Files\node.exe" --in="a b"', [r"C:\Program Files\node.exe", "--in=a b"]),
        (r"python 'C:\my bots\bot.py' ''", ["python", r"C:\my bots\bot.py", ""]),
        (r"C:\O'Brien\bot.exe C:\O'Brien", [r"C:\O'Brien\bot.exe", r"C:\O'Brien"]),
        (r'\\server\bot.exe \"a "b\\" C:\c\ ""', [r"\\server\bot.exe", '"a', "b\\", "C:\\c\\", ""]),
    ],
)
def test_a_line_is_split_as_a_windows_user_expects(line, words):
    assert windows_words(line) == words


def test_an_open_quote_is_refused():
    with pytest.raises(ValueError, match="No closing quotation"):
        make('cmd:node "my bot.js')
    with pytest.raises(ValueError, match="No closing quotation"):
        windows_words('node "my bot.js')


@given(st.lists(st.text("a \t\\\"'&é", max_size=6), max_size=4))
def test_a_written_line_reads_back(words):
    assert windows_words(windows_line(words)) == words


def test_arguments_reach_a_program_as_text_and_its_lines_may_end_in_crlf(program):
    arguments = ["a b", 'say "é"', "C:\\my bots\\", "&", "%PATH%", "$HOME", "*", ""]
    assert arguments_seen_by(sys.executable, "-S", program, *arguments) == arguments


@only_on_windows("needs cmd.exe")
def test_a_batch_file_is_found_without_its_suffix_and_is_part_of_the_bot(program):
    Path("bot.py").write_text(PROGRAM)
    Path("my bot.bat").write_text(f'@"{sys.executable}" -S bot.py %*\n')
    assert arguments_seen_by("./my bot", "a b", "c&d") == ["a b", "c&d"]
    assert head_to_head('cmd:"my bot"', "basic", deals=1).bots[0].sha256
    with pytest.raises(ValueError, match=r"cmd\.exe would act"):
        make('cmd:"my bot" %PATH%')
    with pytest.raises(ValueError, match="interpreter first"):
        make("cmd:bot.py")
