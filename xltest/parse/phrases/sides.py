"""Phrases about two sides: source and target, or before and after."""

from collections.abc import Callable

from xltest.grammar.conditions import SOME
from xltest.model import expected as x
from xltest.parse.meanings import MayBeEmpty, NoDifference, Totals
from xltest.parse.phrases.table import Built, row, topic


def _sides(agreement: x.Agreement) -> Callable[[], Built]:
    return lambda: x.SidesMatch(agreement)


SIDES = topic(
    "Two sides",
    row(
        "[{sides} [{data}]|[all] [the] {data} [{across}]] {agree} [exactly] [{across}] [within"
        " [the] tolerance]|exact match|setsmatch"
        "|[{side} [table] [{data}]|[the] {data} [(in|of|from) {side} [table]]] {agrees_with}"
        " [[the] {data} (in|of|from)] {side} [table] [{data}] [exactly|within [the] tolerance]"
        "|{sides} [{should}] (have|contain|return|give) [the] (same|identical) {data}",
        _sides(x.Agreement.ROWS), "Every row and every field is the same on both sides",
        "Match · Source and target should match · Target data should be the same as source · Source = Target",
        "Source and target should not match · Source and target mostly match · Match except for dates",
    ),
    row(
        "[{sides}|both|the] {count} [{across}] {agree} [{across}] [within [the] tolerance]"
        "|([the] (same|equal|matching)|no (differences?|mismatch) in [the]) {count} [{across}]"
        "|[{side} [table] [{count}]|[the] {count} [(in|of|from) {side} [table]]] {agrees_with}"
        " ({side} [table] {count}|[the] {count} (in|of|from) {side} [table])"
        "|({side} [table] {count}|[the] {count} [(in|of|from) {side} [table]]) {agrees_with} [(that|those) (in|of)]"
        " {side} [table]"
        "|{side} {count} and {side} {count} {agree}|{sides} [{should}] (have|return) [the] (same|equal) {count}",
        _sides(x.Agreement.COUNTS), "Both sides have as many rows, or the same figures for each group",
        "Counts match · Should match target count · Source count = Target count · Same number of rows",
        "Counts do not match · Counts match roughly · Source count > Target count",
    ),
    row(
        "[{sides}|both|the] (totals?|sums?) [{across}] {agree} [{across}] [within [the] tolerance]"
        "|{side} (totals?|sums?) {agrees_with} {side} (totals?|sums?)",
        Totals, "The same as Match, for two queries that give totals", "Totals match", "Totals nearly match",
    ),
    row(
        "(all|every|each) [the] ((source|src) ({rows}|data)|({rows}|data) (in|from|of) [the] source [table])"
        " ([{is}] [present|found|available|loaded]|[{should}] (exists?|appears?)) (in|into|to) [the] target [table]"
        "|[the] target [table] {has} (all|every) [the] source ({rows}|data)|source {is} a subset of [the] target",
        _sides(x.Agreement.SOURCE_IN_TARGET), "Every source row is in the target, which may have more",
        "All source rows are in target · Every source record should exist in the target",
        "All target rows are in source · Not all source rows are in target",
    ),
    row(
        "[{sides}|the] {structure} [{across}] {agree} [{across}]|[the] same {structure} [{across}]"
        "|[{side}|the] {structure} {agrees_with} {side} [{structure}]|{sides} [{should}] have [the] same {structure}",
        _sides(x.Agreement.COLUMNS), "The columns have the same names, types and lengths",
        "Columns match · Table structure should be the same", "Columns match the mapping document",
    ),
    row(
        "[there {is}] (no|zero|0) (data loss|loss of data|(missing|lost) ({rows}|data)|({rows}|data) [{is}]"
        " (missing|lost))"
        " [{found}] [(in|from) [the] target [table]]|nothing [{is}] (missing|lost)",
        lambda: NoDifference(x.Agreement.SOURCE_IN_TARGET),
        "Every source row is in the target, or a MINUS or EXCEPT query finds no rows",
        "No data loss · No missing records", "No data loss in the archive · Some missing records",
    ),
    row(
        "[there {is}] (no|zero|0) [data] (mismatch|mismatches|differences?|discrepancy|discrepancies"
        "|(mismatched|mismatching|different|missing or extra) ({rows}|data|values)) [{found}] [{across}]",
        lambda: NoDifference(x.Agreement.ROWS), "The same as Match", "No mismatches · No differences found",
        "No major differences",
    ),
    row(
        "[{result}|{sides}] (may|can) be empty|empty (is|results? is) (allowed|ok|fine)|allow empty", MayBeEmpty,
        "Lets a column rule or a comparison pass with no data", "may be empty", "may not be empty",
    ),
)  # fmt: skip

CHANGES = topic(
    "Before and after a job",
    row(
        "[{measure}] ([{is}|[{should}] (remains?|stays?)] unchanged|[{should}] (remains?|stays?) [the] same"
        "|{not} change|{isnt} changed|[{is}] [the] same as before)|no changes? [(in|to) {measure}]",
        lambda: x.Changes(None), "The result is the same after the job as before it",
        "Unchanged · Count should remain the same", "Unchanged except for load_ts · Not unchanged",
    ),
    row(
        "[{measure}] [{should}|{is}] (increases?|increased|grows?|(goes|go) up|rises?) [by {amount} [{rows}]]",
        lambda amount=SOME: x.Changes(amount), "The value, or the number of rows, goes up",
        "Increases · Increases by 25 · Count should increase by at least 1", "Increases by 25% · Never increases",
    ),
    row(
        "[{measure}] [{should}|{is}] (decreases?|decreased|shrinks?|(goes|go) down|drops?) [by {amount} [{rows}]]",
        lambda amount=SOME: x.Changes(amount, decrease=True), "It goes down",
        "Decreases · Decreases by 2", "Decreases slightly",
    ),
)  # fmt: skip
