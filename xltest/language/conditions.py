"""A whole Expected cell as conditions on a row's subject, with what a blank or a lone `Fails` stands for."""

from collections.abc import Sequence

from xltest.language.expected import Said
from xltest.language.faults import Fault, Reading
from xltest.language.fitting import Fitting
from xltest.language.meanings import Affected, MayBeEmpty, NoDifference
from xltest.language.suggestions import suggest
from xltest.model import expected as x
from xltest.model.cases import Comparison, JobAlone, Statements
from xltest.model.problems import Problem
from xltest.model.sheets import Entry, Stored

_MAY_BE_EMPTY = ((MayBeEmpty(),),)


def allows_empty(said: Said) -> bool:
    return said.readings == _MAY_BE_EMPTY


def says(lines: Sequence[Said], *kinds: type) -> bool:
    return any(isinstance(meaning, kinds) for said in lines for reading in said.readings for meaning in reading)


def wants_two_sides(lines: Sequence[Said]) -> bool:
    return says(lines, x.SidesMatch, NoDifference)


def unjudged(writes: Sequence[bool], lines: Sequence[Said], saves: bool) -> frozenset[int]:
    """Which statements of a cell only have to run, because Expected is about the others."""
    written = [position for position, each in enumerate(writes) if each]
    if not written or len(writes) == 1:
        return frozenset()
    everything = frozenset(range(len(writes)))
    if says(lines, x.Fails, x.Says) and len(written) == len(writes):
        return everything - {written[-1]}
    about_writing = all(says([said], x.Succeeds, x.Fails, x.Says, Affected) for said in lines)
    if len(written) == len(writes) or (lines and about_writing and not saves):
        return everything - set(written[-1:] if says(lines, x.Fails, x.Says) else written)
    return frozenset(written)


def conditions(
    entry: Entry | None, lines: Sequence[Said], fittings: Sequence[Fitting], saves: bool, problems: list[Problem]
) -> tuple[x.Expectation, ...]:
    first = fittings[0]
    found: list[x.Expectation] = []
    for said in lines if entry else ():
        assert entry
        with Reading(problems, entry.at, entry.text, said.line):
            fitted = first.conditions(said)
            if len(fittings) > 1 and any(other.conditions(said) != fitted for other in fittings[1:]):
                why = "It would mean different things for the queries in this cell. Give each a row of its own."
                fitted = (x.ForReview(why, line=said.line),)
            found += [_vetted(each, entry) for each in fitted]
    if isinstance(first.subject, Comparison) and all(
        isinstance(each, x.Takes | x.Succeeds | x.Figure | x.Says | x.ExitsWith) for each in found
    ):
        return (*found, x.SidesMatch(x.Agreement.ROWS))
    if not lines and not saves:
        if first.writes or first.subject in (JobAlone(), Statements(())):
            return (x.Succeeds(),)
        return (x.ForReview("Expected is blank.", suggest("", first.subject)),)
    return _with_lone_failure_in_doubt(found) if first.job else tuple(found)


def _vetted(condition: x.Expectation, entry: Entry) -> x.Expectation:
    predicate = getattr(condition, "predicate", None)
    if isinstance(predicate, x.Matches) and "${" not in predicate.pattern:
        _vet_pattern(predicate.pattern)
    if isinstance(condition, x.Takes) and entry.stored is Stored.TIME and entry.text.endswith(":00"):
        why = f"Excel stored this as {entry.text}, in hours and minutes, which may not be what was meant."
        return x.ForReview(why, "2 min 30 s", line=condition.line)
    return condition


def _vet_pattern(pattern: str) -> None:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        re2.compile(pattern, options)
    except (re2.error, UnicodeError):
        hint = r"Check its brackets. Look-arounds such as (?=…) and back-references such as \1 are not available."
        raise Fault("This is not a regular expression that xltest can use.", hint, pattern) from None


def _with_lone_failure_in_doubt(found: Sequence[x.Expectation]) -> tuple[x.Expectation, ...]:
    """A job can fail for any reason, a typo in its command included, so Expected has to say how."""

    def tells_how(condition: x.Expectation) -> bool:
        match condition:
            case x.Says(x.Contains(negated=False)) | x.ExitsWith(x.Compare(x.Sign.EQUAL) | x.OneOf(negated=False)):
                return True
        return False

    def is_failure(condition: x.Expectation) -> bool:
        return isinstance(condition, x.Fails) or (isinstance(condition, x.ExitsWith) and not tells_how(condition))

    if any(map(tells_how, found)):
        return tuple(found)
    why = "A job can fail for the wrong reason. Say how it should fail."
    return tuple(
        x.ForReview(why, "Exit code 2, or Output contains TEXT", line=each.line) if is_failure(each) else each
        for each in found
    )
