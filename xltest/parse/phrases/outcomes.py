"""Phrases about what happened: to a job, a statement, a file or a traced record."""

from xltest.grammar.conditions import NONE
from xltest.grammar.matcher import Phrase
from xltest.grammar.operands import operands_of
from xltest.model import expected as x
from xltest.model.predicates import Compare, Contains, Operand, Predicate, Sign
from xltest.model.problems import Constraint
from xltest.parse.meanings import Affected
from xltest.parse.phrases.table import Built, row, topic


def _within(time: Predicate) -> Built | None:
    equal = isinstance(time, Compare) and time.sign is Sign.EQUAL
    return x.Takes(Compare(Sign.AT_MOST, operands_of(time)[0])) if equal else None


def _fails(amount: Predicate | None = None, said: Operand | None = None) -> Built:
    if said:
        return x.Says(Contains(said), error=True)
    return (x.Fails(), x.ExitsWith(amount)) if amount else x.Fails()


def _violation(names: str, cause: Constraint, example: str) -> Phrase[Built]:
    return row(
        f"[[{{job}}] [{{should}}] (fails? with|throws?|raises?|gives?) [a|an]] ({names}) [constraint]"
        " (violation [error]|error) [[{is}] (thrown|raised)]",
        lambda: x.Fails(cause), "SQL is refused over that kind of constraint", example, f"No {example}",
    )  # fmt: skip


JOBS = topic(
    "A job, or a statement that writes",
    row(
        "[{job}] ([{should}|has] (succeeds?|succeeded)|[{is}] successful|[status ({is}|:|=)] (success|succeeded)"
        "|[{should}|{is}|has] (runs?|ran|completes?|completed|finish|finishes|finished|executes?|executed|ends?)"
        " {cleanly} [{cleanly}]|[{is}] successfully (completed|executed|run|finished)|{not} fail)"
        "|successful (run|execution|completion)|completed|ok|pass|passes|passed",
        x.Succeeds, "It ends without an error", "Succeeds · Success · Job should complete successfully",
        "Succeeds with warnings · Never succeeds · Job completes successfully and sends a mail",
    ),
    row(
        "[{job}] ([{should}] fails?|failed|failure|[{is}] (rejected|refused)|{not} succeed"
        "|[{should}] (throws?|raises?|gives?|returns?) [an] error) [with [a|an] [constraint] (error|violation)|with"
        " {exit_code} {amount}]"
        "|[an] error [[{is}] (thrown|raised|expected|returned)|[{should}] occurs?]|constraint (violation|error)",
        _fails, "SQL is refused over a constraint or its data. A job also needs an exit code or some output",
        "Fails · Insert should be rejected · Fails with exit code 2", "Never fails · Fails sometimes",
    ),
    _violation("duplicate (entry|key)|unique [key]|primary key", Constraint.UNIQUE, "Duplicate entry error"),
    _violation("foreign key", Constraint.FOREIGN_KEY, "Foreign key violation"),
    _violation("not [-] null", Constraint.NOT_NULL, "Not null violation"),
    row(
        "({exit_code} [:]|[{job}] [{should}] (exits?|ends?) with [exit|return] [code|status]) {amount}",
        lambda amount: x.ExitsWith(amount), "The job ends with that exit code", "Exit code 2 · Return code should be 0",
        "Exit code 2 on Sundays",
    ),
    row(
        "[the] [job] (output|log|stdout|console) {says} [the (text|message|line)] [:] {said}",
        lambda said: x.Says(Contains(said)), "The job printed that text", 'Output contains Load complete',
        "Output contains only warnings",
    ),
    row(
        "[the] [job] (output|log|stdout|console) {not} (contain|include|show|mention) {unwanted}",
        lambda unwanted: x.Says(Contains(unwanted, negated=True)), "It did not print that text",
        'Output does not contain "ORA-"', "Output does not contain anything odd",
    ),
    row(
        "([the] error [message|text] {says}|[{job}] [{should}] fails? with [an|the] (error|message) (containing|:))"
        " [:] {said}",
        _fails, "It fails, and the error has that text", "Error contains UNIQUE", "Error contains no password",
    ),
    row(
        "[query ok ,] (no|{amount}) {rows} [{is}] (affected|inserted|updated|deleted|changed) [successfully]",
        lambda amount=NONE: Affected(amount), "The statement changed that many rows",
        "1 row inserted · 3 rows affected",
        "3 rows updated twice",
    ),
)  # fmt: skip

_IT = "[[the] [target] (table|file|view|it)]"
OTHERS = (
    *topic(
        "A file or a table",
        row(
            f"{_IT} ([{{should}}] exists?|[{{is}}] (present|available)|{{is}} (created|there))", x.Exists,
            "It is there", "Exists · File should exist", "Exists in the archive",
        ),
        row(
            f"{_IT} ({{not}} exist|not exists?|{{isnt}} (present|there)|[{{is}}] absent|no longer exists)",
            lambda: x.Exists(negated=True), "It is not there", "Does not exist", "Does not exist yet in production",
        ),
    ),
    *topic(
        "Time",
        row(
            "([{job}] [{should}] (takes?|took|lasts?|(runs?|completes?|finish|finishes) [{cleanly}] (in|for))"
            "|[the] [job|total] (runtime|(run|execution|elapsed|load|response) time|duration|time [taken]) [:]) {time}",
            lambda time: x.Takes(time), "How long the job or the query took",
            "Takes less than 90 s · Run time should be 2 minutes 30 seconds", "Takes about 5 min · Takes 2:30",
        ),
        row(
            "[[{job}] [{should}] (runs?|completes?|finish|finishes) [{cleanly}]|{is}] within {time}"
            "|[{job}] {not} take (more|longer) than {time}",
            _within,
            "It took no longer than that", "within 5 min · Job should finish within 1 hour", "within 5 min of midnight",
        ),
    ),
    *topic(
        "A trace",
        row(
            "[[the] (record|row|it)] [{should}] (reach|reaches|arrives? (at|in)) [the] [stage] {name} [stage]",
            lambda name: x.Reaches(name), "The record is in that stage", "Reaches Target", "Never reaches Target",
        ),
        row(
            "[[the] (record|row|it)] [{is}|gets] (dropped|filtered [out]|rejected) (at|by|in) [the] [stage] {name}"
            " [stage]",
            lambda name: x.DroppedAt(name), "That stage is the first without the record", "Dropped at Router",
            "Not dropped at Router",
        ),
    ),
)  # fmt: skip
