"""Where each value from a workbook stands in a command line, and so what it may hold there.

The functions take a command's words, with a `PLACE` for each such value, and give the limits on each word. Where it
is not certain that a program has already been told what to run, a value is refused.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PureWindowsPath

from msgspec import Struct


class Limit(Struct, frozen=True):
    """What a value may not hold in some place, and why."""

    forbidden: str
    reason: str


PLACE = r"\x00\d+\x00"
NOTHING = Limit(
    "^",
    "where it stands, it chooses the program or code that runs, or may do so. Put it after the name of a script, "
    "or set it under [variables] in xltest.toml or with --var",
)
CODE = Limit(r"[^\w.:/+=-]", "the job puts it into a line of code. Pass it as an argument of its own")
_NUMBER = Limit(r"[^\d.-]", "the job puts it into a line of code, outside quotes. Pass it as an argument of its own")
_PART_OF_NAME = Limit(r"^\.|[/\\:]", "it chooses the program or a file, which must stay in the job's folder")
_NO_OPTION = Limit(
    r"^(?!-\d+(\.\d+)?\Z)" + ("[-@/]" if os.name == "nt" else "[-@]"),
    'the program would take it for an option. If it is meant as data, write the argument as "--name=${name}"',
)

Limits = Iterator[tuple[str, Limit]]
Reader = Callable[[Sequence[str]], Limits]

# NAME=value before a program, unless that variable itself says what to run.
_SETTING = r"(?!(?i:\w*path|bash_env|ld_\w+|\w+opt(s|ions)?)=)\w+=(?s:.*)"
_QUOTED = r""""(?:(?!\$\()[^"`])*"|'[^']*'"""
_BREAKS = ";&|(){}`\n"


def command(words: Sequence[str]) -> Limits:
    """A program and its arguments."""
    if not words:
        return
    if re.fullmatch(_SETTING, words[0]):
        yield from command(words[1:])
    elif re.fullmatch(r"[$%][\w:@]+%?", words[0]):  # A shell's variable may stand for any program.
        yield " ".join(words), NOTHING
    else:
        yield from _file(words[0])
        yield from (_launcher(words[0], _LAUNCHERS) or _data)(words[1:])


def _data(words: Sequence[str]) -> Limits:
    for at, word in enumerate(words):
        if _launcher(word, _ANYWHERE):  # As in `docker exec etl sh -c …`.
            yield from command(words[at:])
            return
        if "--" not in words[:at] and (start := re.match(f"(?:{PLACE})+", word)):
            yield start[0], _NO_OPTION


def _file(word: str) -> Limits:
    """`steps/${x}.py` leaves a choice among scripts that were meant. `${x}.py` and `bin/${x}` do not."""
    narrow = not re.match(rf"{PLACE}|\w+=", word) and re.search(r"\w", re.sub(PLACE, "", PureWindowsPath(word).name))
    yield word, _PART_OF_NAME if narrow else NOTHING


def _script(words: Sequence[str]) -> Limits:
    yield from _file(words[0])
    yield from _data(words[1:])


def _code(words: Sequence[str]) -> Limits:
    """Outside quotes, even a plain word would be a name in the language."""
    yield words[0], NOTHING if re.match(rf"\s*{PLACE}", words[0]) else CODE
    yield re.sub(r""""[^"]*"|'[^']*'""", "", words[0]), _NUMBER
    yield from _data(words[1:])


def _code_then_options(words: Sequence[str]) -> Limits:
    """Perl, Ruby and Node take more options, and so more code, after `-e CODE`."""
    more = len(words) > 1 and re.match(r"-(?!-$)", words[1])
    yield from _code(words[:1] if more else words)
    yield from command(["perl", *words[1:]] if more else [])


def _line(words: Sequence[str]) -> Limits:
    """Words that are joined into one line, which a shell then reads."""
    line = " ".join(words)
    commands: list[tuple[str, list[str]]] = [("", [])]
    for word in re.findall(rf"\d?[<>]+&?|(?:{_QUOTED}|[^\s<>{_BREAKS}])+|[{_BREAKS}]", line):
        if word in _BREAKS:
            commands.append((word, []))
        else:
            commands[-1][1].append(re.sub(_QUOTED, lambda quoted: quoted[0][1:-1], word))
    for before, each in commands:
        while (at := next((at for at, word in enumerate(each) if re.fullmatch(r"\d?[<>]+&?", word)), None)) is not None:
            yield from _file("".join(each[at + 1 : at + 2]))
            del each[at : at + 2]
        yield from command(each)
        # An interpreter that has no script runs what the pipe brings.
        if before == "|" and ("\x000\x00", NOTHING) in command([*each, "\x000\x00"]):
            yield line, NOTHING
    yield line, CODE


def _line_then_data(words: Sequence[str]) -> Limits:
    yield from _line(words[:1])
    # In `sh -c LINE sh …`, the second `sh` is only the name that the line knows as $0.
    named = "$0" not in words[0] and re.fullmatch(r"(ba)?sh", "".join(words[1:2]))
    yield from _data(words[2 if named else 1 :])


class _Launcher(Struct, frozen=True):
    """A program that runs what its arguments say."""

    then: Reader  # What follows its options.
    flags: str = ""  # The options that certainly take no value. Any other may take the next word.
    unless: Mapping[str, Reader] = {}  # Options after which something else follows.
    operands: int = 0  # Words that come first, as ssh's host does.

    def __call__(self, words: Sequence[str]) -> Limits:
        then, operands, is_value = self.then, self.operands, False
        for at, word in enumerate(words):
            if other := next((each for option, each in self.unless.items() if re.fullmatch(option, word)), None):
                then, operands, is_value = other, 0, False
            elif re.fullmatch(f"--|{self.flags}", word):
                is_value = False
            elif re.match(r"[-+]|/[A-Za-z]+$", word):
                is_value = "=" not in word
                yield word, NOTHING
            elif (is_value or operands) and not _launcher(word, _ANYWHERE):
                operands, is_value = operands - (not is_value), False
                yield word, NOTHING
            else:
                yield from then(words[at:])
                return


def _sql_client(words: Sequence[str]) -> Limits:
    """Its options come in any order, each with its value attached or in the next word."""
    for before, word in zip(["", *words], words, strict=False):
        for option, read in ((r"-[A-Za-z]*[ceQq]|--(command|execute|query)", _code), ("-[fi]|--file|@", _script)):
            if re.fullmatch(option, before):
                yield from read([word])
            elif attached := re.match(f"(?:{option})=?", word):
                yield from read([word[attached.end() :]])
    yield from _data(words)


def _file_then_sql(words: Sequence[str]) -> Limits:
    yield from _data(words[:1])
    for word in words[1:]:
        yield from _code([word])


def _on(subcommand: str, launcher: Reader) -> Reader:
    """For a program that runs another only when told to, as `uv run` does."""

    def read(words: Sequence[str]) -> Limits:
        at = words.index(subcommand) if subcommand in words else len(words)
        yield from _data(words[:at])
        yield from launcher(words[at + 1 :])

    return read


def _launcher(word: str, among: Mapping[str, Reader]) -> Reader | None:
    name = re.sub(r"\.(exe|com)$", "", PureWindowsPath(word).name.lower().rstrip(". ") or word)
    return next((launcher for names, launcher in among.items() if re.fullmatch(names, name)), None)


# These are known by name wherever they stand. The others have names that are also everyday arguments.
_ANYWHERE = {
    r"(a|ba|da|k|mk|z|c|tc|fi)?sh": _Launcher(
        _script,
        r"[-+][a-np-zA-N]*|--(login|norc|noprofile|posix|verbose)",
        {r"-[a-np-z]*c[a-np-z]*|--command": _line_then_data},
    ),
    r"pyw?|(python|pypy)[\d.]*w?": _Launcher(
        _script, r"-[bBdEiIOPqsSuvxm]+|-[\dXW][\w.:-]+|-\d", {"-[BEIOsSu]*c": _code}
    ),
    r"(perl|ruby|node|nodejs)[\d.]*": _Launcher(
        _script, r"-[wWTtlnav]+|--no-[\w-]+", {r"-[wlnpa]*[eEp]|--eval|--print": _code_then_options}
    ),
    "powershell|pwsh": _Launcher(
        _line, r"(?i:[-/](no\w+|sta|mta))", {"(?i)[-/]f(ile)?": _script, "(?i)[-/]c(ommand)?": _line}
    ),
    "cmd": _Launcher(_line, r"(/[A-Za-z](:\w+)?)+"),
    "ssh|plink": _Launcher(_line, "-[46AaCfgKkNnqTtvXxY]+|-batch|-ssh", operands=1),
    "wsl": _Launcher(_line, "-e|--exec|~"),
}
_LAUNCHERS: dict[str, Reader] = {
    **_ANYWHERE,
    r"php|lua|rscript|tclsh|[cw]script|mshta|groovy|javaw?": _Launcher(
        _script, r"-jar|-f|-X[\w:+-]+|-D[\w.]+=.*|--vanilla|//\w+", {"-e": _code_then_options}
    ),
    "[gmn]?awk": _Launcher(_code, f"-v|-F.|{_SETTING}", {"-f": _script}),
    r"eval|iex|invoke-expression|watch": _Launcher(_line),
    "su|runuser|flock|chroot": _Launcher(command, "-|-[lnx]", {"-c|--command": _line_then_data}, operands=1),
    r"env|sudo|doas|nohup|nice|ionice|setsid|stdbuf|time|timeout|xargs|busybox|exec|command|source|\.|call|start"
    r"|start-process|if|then|elif|else|while|until|do|!": _Launcher(
        command, rf"|-[EHin]|[\d.]+[smhd]?|(?i:/wait|/b|/min)|{_SETTING}"
    ),
    "uv|poetry|pipenv|pipx|pdm|hatch|conda|(micro)?mamba": _on(
        "run", _Launcher(command, r"-m|--(no-[\w-]+|frozen|locked|live-stream)")
    ),
    "uvx|npx": _Launcher(command, "-y|--yes"),
    "docker|docker-compose|podman|kubectl|oc": _on(
        "exec", _Launcher(command, f"-[ditT]+|-e|--env|{_SETTING}", operands=1)
    ),
    "psql|mysql|mariadb|sqlcmd|sqlplus|snowsql|clickhouse-client": _sql_client,
    "sqlite3|duckdb": _Launcher(_file_then_sql, "--?(batch|bail|csv|header|json|readonly)"),
}
