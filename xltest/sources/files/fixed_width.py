"""Files whose fields are told apart by their places in the line."""

from collections import Counter
from itertools import accumulate, chain, pairwise
from pathlib import Path

from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import Table
from xltest.sources.files.columns import NO_ROWS
from xltest.sources.files.header_and_trailer import check_ends
from xltest.sources.files.text_files import BLANK, Records, blocks, first_lines, lines_of, with_empty_lines
from xltest.table.find_header import names_in
from xltest.values.numbers import show_count
from xltest.workspace import Workspace


def read_fixed_width(path: Path, options: Options, space: Workspace) -> Table:
    if options.columns and len(options.columns) != len(options.widths):
        widths, columns = show_count(len(options.widths), "width"), show_count(len(options.columns), "column")
        raise CannotCheck(f"Options gives {widths} but {columns}.")
    places = [slice(*ends) for ends in pairwise([0, *accumulate(options.widths)])]
    left: list[str] = []
    texts = blocks(path, options, left)

    def fields(line: str) -> list[str]:
        return [line[place] for place in places]

    first, above = _bare(first_lines(texts, path.name, options)), options.skip_header or 0
    skipped = [fields(line) for line in first[:above]]
    names = list(options.columns)
    if not names:
        above = next((at for at in range(above, len(first)) if first[at].strip(BLANK)), len(first)) + 1
        if above > len(first):
            return NO_ROWS
        header = fields(first[above - 1])
        names = names_in(header, f"{path.name}, line {above}", guessed=options.skip_header is None)
        if len(names) < len(places) or not all(names):
            raise CannotCheck(
                f"{path.name}, line {above}: it does not name every column. "
                "Set 'skip header=' to the lines above the names, or give them with 'columns='."
            )
    full = places[-1].stop
    # Where lines are padded to the full width, one that stops early was cut off, or is a header or trailer.
    lengths = Counter(len(line) for line in first[above:] if line.strip(BLANK))
    shortest = places[-1].start if lengths[full] * 2 >= lengths.total() else 0
    headers = [names, *(line for line in skipped[-1:] if "".join(line).strip())]
    records = Records(path.name, len(places), headers, "", space)
    empty = 0
    for lines in chain([first[above:]], map(_bare, map(lines_of, texts))):
        for number, line in enumerate(lines, above + 1):
            if (len(line) < shortest or line[full:].strip(BLANK)) and line.strip(BLANK):
                raise CannotCheck(
                    f"{path.name}, line {number:,}: it has {show_count(len(line), 'character')}, but the widths add up "
                    f"to {full}. Mend the line, or set 'skip header=', 'skip trailer=' or 'widths=' in Options."
                )
        above += len(lines)
        kept = [line for line in lines if line.strip(BLANK)]
        if len(kept) < len(lines):
            empty += sum(len(line) >= full and not line.strip(BLANK) for line in lines)
        records.add(zip(*([line[place].strip(" ") for line in kept] for place in places), strict=True))
    at_the_end = sum(len(line) >= full and not line.strip(BLANK) for line in _bare(left))
    rows = with_empty_lines(records.rows(names), path.name, empty + at_the_end, empty, options)
    below = [fields(line) for line in _bare(left) if len(line) >= shortest and not line[full:].strip(BLANK)]
    return check_ends(rows, path.name, skipped, records.last, below, options, space)


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]
