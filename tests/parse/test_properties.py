"""No addition to a line goes unread, and no cell crashes or hangs the parsers."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.checks.test_phrases import LINES
from tests.checks.understanding import AROUND, JOB, QUERY, SIDES, TABLE, TRACE, WRITE
from tests.parse.reading import case, variables
from xltest.checks.expected_lines import GRAMMAR
from xltest.model.limits import CELL_CHARACTERS
from xltest.model.predicates import Contains
from xltest.model.problems import CannotCheck
from xltest.parse import bind, describe

SUBJECTS = [QUERY, "select count(*) from t", TABLE, SIDES, JOB, WRITE, AROUND, TRACE]
UNDERSTOOD = [
    (subject, line)
    for subject, line, _ in LINES
    if line[:1].isalnum() and "\n" not in line and not line.startswith(("Expected", "1.", "1)", "a)", "Verify", "may"))
]
NEGATIONS = ["not", "Not", "never", "It is false that", "no longer", "anything but", "all except", "hardly"]
QUALIFIERS = ["about", "almost", "mostly", "roughly", "usually", "ideally", "maybe", "if possible", "at first"]
CLAUSES = [
    *("per customer", "on weekdays", "for active items", "except test data", "unless it is Monday", "or so", "if any"),
    *("and all of them discounted", "but not twice", "or an error", "and id is unique", "where x > 1", "is wrong"),
    *("(all discounted)", "(unless empty)", "(and no mail is sent)", "- or more", "in the archive", "after the rerun"),
]


def meant(subject, line):
    return [replace(each, line="") for each in case(subject, line).expected]


def is_unread(check):
    """Left to a person, or passed only by a value that is this very text."""
    return check.is_doubt or bool(getattr(check, "suggestion", ""))


def assert_read_or_left_to_a_person(subject, line, changed, addition):
    """A line that searches for text takes the addition into that text. Any other must not be understood."""
    found = case(subject, changed)
    if found.problems or any(map(is_unread, found.expected)):
        return
    assert meant(subject, changed) != meant(subject, line), changed
    for each in found.expected:
        if addition.split()[-1] in getattr(each, "columns", [getattr(each, "column", "")]):
            continue  # `No duplicates on weekdays` is about a column of that name, or an Error.
        sought = getattr(each, "predicate", None)
        assert (isinstance(sought, Contains) and not sought.negated and addition in sought.operand.text) or (
            addition.lower() in ("not", "never", "no longer")
        ), changed


@pytest.mark.parametrize("addition", NEGATIONS + QUALIFIERS)
def test_a_negation_or_a_qualifier_anywhere_is_never_passed_over(addition):
    for subject, line in UNDERSTOOD:
        words = line.split(" ")
        for at in range(len(words) + 1):
            before, after = " ".join(words[:at]), " ".join(words[at:])
            # Inside quotes, a list or an aside it is part of a value or of the aside.
            if not any(mark in before for mark in "\"'([") and " - " not in line and not line.startswith("File:"):
                assert_read_or_left_to_a_person(subject, line, f"{before} {addition} {after}".strip(), addition)


@pytest.mark.parametrize("clause", CLAUSES)
@pytest.mark.parametrize("joint", [" ", ", ", "; ", ". "])
def test_a_second_clause_is_never_passed_over(joint, clause):
    for subject, line in UNDERSTOOD:
        assert_read_or_left_to_a_person(subject, line, line + joint + clause, clause)


@pytest.mark.parametrize("addition", NEGATIONS + CLAUSES)
@pytest.mark.parametrize("tolerance", ["10%", "0.01", "5 s", "5 rows", "amount: 1%", "10% above"])
def test_words_added_to_a_tolerance_make_it_a_problem(tolerance, addition):
    assert case(QUERY, "1", tolerance=f"{tolerance} {addition}").problems


@given(
    st.lists(st.sampled_from(["where a = 1", "and b in (1,", "2)", "or c", "- d", "", "  union", "'x", "y'", "junk"]))
)
def test_sql_that_runs_on_is_kept_whole(lines):
    statement = "\n".join([QUERY, *lines]).strip()
    if "2)" not in lines:  # Outside a bracket, that is a numbered step.
        assert [query.sql for query in case(f"SQL: {statement}").sides] == [statement]


PIECES = sorted({word for phrase in GRAMMAR.phrases for line in phrase.examples for word in line.split()})
PIECES += [
    *"\n\n\n|()[]{}\"'“”:;,.=<>-+*/%\\$\t\xa0\0²İ٣",
    "${who}",
    "${loaded}",
    "${",
    "${today+99999}",
    "1e999",
    "2:30",
]
PIECES += [
    "select",
    "from",
    "insert into",
    "into",
    "union all",
    "1.",
    "a.csv",
    "Golden",
    "load",
    "T1",
    "trim",
    "widths=",
]
LABELS = "SQL Table File Source Target Run Trace Connection Key Ignore Map Options Setup Load Teardown Timeout Sheet"
PIECES += [f"\n{label}:" for label in [*LABELS.split(), "Runtime of", "For each", "Save as", "Depends on"]] * 3
CELLS = st.one_of(
    st.text(max_size=30),
    st.builds(str.join, st.sampled_from([" ", " ", ""]), st.lists(st.sampled_from(PIECES), max_size=9)),
).map(str.strip)
FIELDS = [
    "input",
    "expected",
    "tolerance",
    "procedure",
    "query",
    "source_query",
    "connection",
    "key",
    "depends_on",
    "run",
]


def assert_survives(fields):
    found = case(**fields)
    assert describe(found)
    for problem in found.problems:
        assert problem.message and 0 <= problem.span[0] <= problem.span[1] <= len(problem.line) <= 200
    if not found.problems:
        with suppress(CannotCheck):
            assert bind(found, variables()).row is found.row


@settings(max_examples=1500)
@given(st.sampled_from(SUBJECTS), st.sampled_from(FIELDS[:3] * 3 + FIELDS), CELLS, st.booleans())
def test_no_cell_crashes_the_parsers(subject, field, cell, appended):
    assert_survives({"input": subject, field: f"{subject}\n{cell}" if appended and field == "input" else cell})


STARTS = {
    "expected": [
        "",
        "id in (",
        "no duplicates in ",
        "has columns ",
        "x exists in ",
        "matches ",
        "between 1 and ",
        "= ",
    ],
    "input": ["", "select ", "Table: ", "Source: a\nTarget: ", "Run: load a=", "Load: ", "File: a\nOptions: columns="],
    "tolerance": ["", "a: "],
}


@pytest.mark.parametrize(
    "unit", ["a", " ", "a, ", "a id, ", "1 ", "(", "[a", '"a', "${a", "a.", "a|\n", "\n ", "select\n"]
)
def test_the_longest_cells_do_not_hang_the_parsers(unit):
    for field, starts in STARTS.items():
        for start in starts:
            cell = (start + unit * CELL_CHARACTERS)[: CELL_CHARACTERS - 12] + " is unique?"
            assert_survives({"input": TABLE, field: cell})
