"""The words that testers use for one thing, and the closed lists that keep prose from passing for a phrase."""

SYNONYMS = {
    "should": "should|must|shall|will|(has|have|needs?|ought|(is|are) expected|expected) to",
    "is": "(is|are) [always]|was|were|({should}|to) [always] be",
    "not": "{should} (not|never)|shouldn't|mustn't|cannot|can't|(does|do|did) not|doesn't|don't",
    "isnt": "[is|are|was|were] (not|never)|isn't|aren't|{not} be",
    "has": "has|have|contains?|holds?|{should} (have|contain|hold)",
    "rows": "rows?|records?|entry|entries|results?",
    "result": "[the] (query [results?|output]|sql|results? [set]|resultset|output|set|[target] table|file|target|it)",
    "gives": (
        "[{result}] ([{should}] (returns?|gives?|shows?|fetch|fetches|yields?|displays?|produces?|retrieves?)|returned)"
        "|[we] (expects?|expected|expecting|{should} (get|see))"
    ),
    "returns": "{gives}|[{result}] {has}|there ({is}|exists?)",
    "found": (
        "[{is}|[{should}] get|(has|have) been|to be] (selected|returned|found|fetched|retrieved|displayed|shown"
        "|listed|present|expected|loaded|available|seen|there|detected|reported|left)"
        "|[{should}] (exists?|remains?|appears?|returns?|come back)"
    ),
    "here": "(in|into|from|by) [the] ([target] table|target|file|[results?] set|results?|output|query)",
    "sides": (
        "[the] [both] (source (and|&|vs) [the] target|target (and|&) [the] source|src (and|&) tgt) [tables?]"
        "|both [sides|tables|queries|sets]|[the] two (sides|tables|queries|sets)"
    ),
    "side": "[the] (source|target|src|tgt)",
    "agree": (
        "[{should}] (match|matches|agrees?|tally|reconciles?)"
        "|[{is}] (matching|matched|equal|identical|[the] same|in sync)"
    ),
    "agrees_with": (
        "[{should}] [exactly] ((match|matches) [with]|equals?|agrees? with|tally with)|==|="
        "|[{is}] (equal to|identical to|[the] same as|matching [with])"
    ),
    "across": "(in|between|for|from|across|on|of) {sides}",
    "data": "data|rows|records|values|results?|result sets?|sets|tables|contents?|outputs?",
    "count": "[total] ([row|record|rows|records] counts?|rowcounts?|(number|no.|no|count) of (rows|records))",
    "structure": (
        "columns|[table] (structures?|schemas?|layouts?|metadata)|column definitions|[column] (data types|datatypes)"
        "|(column names|columns) [,|and] [data] types [[,] and lengths]"
    ),
    "job": (
        "[the] [etl] (job|workflow|session|load|run|script|process|mapping|transformation|statement|query|sql"
        "|insert|update|delete|procedure|command|execution|it) [run|execution|statement]"
    ),
    "cleanly": "successfully|ok|fine|(without [any]|with no) (errors?|failures?)",
    "exit_code": "[the] (exit (code|status)|return code|exitcode|rc)",
    "says": "[{should}] (contains?|includes?|shows?|says?|mentions?|prints?|has|have)",
    "measure": "[the] ([row|record] count|number of (rows|records)|rows|records|results?|value|total|data|table|it)",
    "every": "[all|every|each] [the] [values? (in|of) [the]] [column|field]",
    "field": "[column|field|values]",
}


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_SPELT = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(number) for number, word in enumerate(_SPELT.split())}

# They join, negate or hedge, so they are never a bare column name or a bare value.
SMALL_WORDS = _set("""
    a an the all any each every some most few many several both either neither no not none nothing never only also and
    or but nor if unless except when where while until then than so as at by for from in into of on to with without
    per is are was were be been should must shall will would may might can could has have had do does did it its this
    that these those there they we i about around approx approximately roughly nearly almost maybe probably usually
    mostly sometimes ideally hardly always just exactly still same other such more less fewer non expect expected
    outside returns return verify check ensure null nulls
""")

# They speak of the whole result or of the job, not of a column.
WHOLE_WORDS = _set("""
    data row rows record records entries table tables file files query sql set resultset results output workflow
    count counts rowcount column columns values everything
    exists unchanged succeeds fails increases decreases empty
""")

# After `is` they judge a value rather than spell it.
JUDGING_WORDS = _set("""
    valid invalid correct incorrect right wrong accurate consistent unique distinct duplicate duplicated duplicates
    populated displayed shown loaded updated inserted deleted created generated trimmed truncated masked encrypted
    numeric alphanumeric uppercase lowercase mandatory required optional present available blank empty positive
    negative equal identical matching matched unchanged sorted source target src tgt today current integer date
    successful proper good fine non-negative non-zero nonzero non-null
""")

# In an aside such as `(no mail sent)` they show that it is about something else than the rows found.
OTHER_MATTERS = _set("""
    plus longer too else elsewhere anywhere apart besides after before log logs sent mail alert alerts warning warnings
    source change changes changed loss lost mismatch mismatches difference differences timeout delay
""")

# What makes a row an offender.
FAULTS = _set("""
    duplicate duplicates duplicated dupes dups repeated null nulls orphan orphans orphaned invalid bad wrong incorrect
    malformed corrupt corrupted future negative blank blanks empty expired stale overlapping overlaps gaps
    unexpected violating violations violation offending offenders exceptions errors error rejected rejects
    inconsistent inconsistencies anomalies outliers junk dangling unmatched unmapped out-of-range such
    issues problems
""")

# What an offender may be called, in the singular.
THINGS = _set("""
    row record entry value data key id identifier number code name email e-mail mail address phone mobile date time
    timestamp amount price cost total balance quantity qty salary age status type category flag field column
    reference customer client employee staff user account order product item invoice payment transaction sale
    supplier vendor department country city region currency line detail child parent member patient student policy
    claim contract shipment booking store sku ssn zip postcode postal primary foreign business natural surrogate
    composite first last full hire birth start end expiry join joining ship due effective fact dimension version
    current active period range format character string text description title gender rate discount score
    dated combination pair person emp cust
""")
