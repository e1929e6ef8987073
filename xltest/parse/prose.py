"""What a line that is neither labelled nor SQL seems to ask for. None of it is acted on."""

import re
from functools import lru_cache

from xltest import sql
from xltest.model.faults import is_blank
from xltest.parse.labels import is_typo

_KIND = r"(?:database|db|server|host|schema|catalog|environment|env|instance|connection|system|side|cluster)"
_STAGES = r"prod|production|pre-?prod|live|uat|sit|qa|dev|development|staging|replica|standby"
_PLACE_LABEL = (
    rf"(?:[\w-]+ )?(?!system|side)(?:{_KIND}|dsn|data ?source|hostname|dbname|url)s?(?: name| used| to use)?"
    r"|(?:run|execute|connect|log ?in)(?: it)? (?:on|in|at|to|against)|use|on|against"
)
_QUERY = r"(?: (?:it|this|these|the|both|below|following|only|all|sql|query|queries|statements?|script|job))*"
_WORD = r"([\w.\\-]*\w)"
_PLACE = rf"(?: the| our)? {_WORD}"
_NO_PLACE = {"the", "a", "an", "this", "that", "same", "your", "our", "any", "each", "both", "correct", "respective"}
_NARROWING = (
    r"(?:where|filters?|conditions?|criteria|only|except|exclud\w+|includ\w+|restrict\w*|limit|top|scope|subset"
    r"|partitions?|columns?|fields?|group(?:ed)? by|having|tolerance|expected(?: \w+)?|param\w*|arg(?:ument)?s?)"
)
_CONDITION = r"[\w.\"\[\]`]+ *(?:[<>!]?=|[<>] *[\w'-]|(?:not )?(?:in *\(|like '|between \S+ and )|is (?:not )?null\W*$)"
_CLAUSE = rf"(?:(?:where|and|or|having|on|only|for|with) \(*)*{_CONDITION}|where |limit [0-9]|(?:\w+ )?join \S+ .*\bon "
_VERBS = ("select", "insert", "update", "delete", "truncate", "describe")


@lru_cache(1024)
def label_of(text: str) -> tuple[str, str]:
    """The words before a colon, in lower case, and what follows it."""
    found = re.match(r"([^\W\d][\w /#.-]{0,40}?) *(?:\([^()]*\) *)?(?:[:：=]| [-–—] ) *(.*)", text)
    return (found[1].lower().replace("_", " "), found[2]) if found else ("", text)


def has_no_value(text: str) -> bool:
    """`Where: NA`, on a template."""
    value = label_of(text)[1]
    return bool(value) and (is_blank(value) or value.lower() == "none")


def without_products(text: str) -> str:
    return re.sub(rf"(?i)\b(?:{sql.PRODUCTS})\b", "the", text)


@lru_cache(1024)
def labelled_place(text: str) -> str:
    """The crm of `Database: crm`."""
    label, value = label_of(text)
    return value.lower().strip(" .;'\"[]") if re.fullmatch(_PLACE_LABEL, label) else ""


@lru_cache(1024)  # Many rows share the sentences of their Procedure.
def places_in(text: str, connections: frozenset[str] = frozenset()) -> tuple[str, ...]:
    """Where a sentence says to run: "Connect to crm", "On the UAT server:"."""
    text = re.sub(r"\b(?:feeds?|files?)\b.*", "", text.lower())  # Where a feed lies is not where to run.
    told = rf"\b(?:(?:run|execute|query){_QUERY}|connect|log ?[io]n|log|switch|go) (?:to|into|on|in|at|against)"
    sure = (
        rf"{told}{_PLACE} {_KIND}\b|\b(?:use|using|open|select){_PLACE} {_KIND}\b",
        rf"(?:{told}|\b(?:use|select))(?: the)? {_KIND} (?!and |using |with |from |to |as |in ){_WORD}\W*$",
        rf"(?:^|\b(?:on|in|against)\b|\() ?(?:the )?{_WORD} {_KIND}(?: only)?\W*$",
        rf"\b(?:(?:connect|switch) to|(?:run|execute){_QUERY} against){_PLACE}\W*$",
    )
    # Any word may follow these, so it takes a connection's name or one such as UAT.
    perhaps = (
        rf"(?:{told}|^(?:on|in|against|use|using)|\((?:on|in)|\band (?:on|against)){_PLACE}|^\W*(\w+)(?: only)?\W*$"
    )
    plain = without_products(text)
    names = [next(filter(None, each.groups())) for way in sure for each in re.finditer(way, plain)]
    names += [
        name
        for each in re.finditer(perhaps, text)
        if (name := each[1] or each[2]) in connections or re.fullmatch(_STAGES, name)
    ]
    return tuple(name for name in names if name not in _NO_PLACE and not re.fullmatch(_KIND, name))


def narrowing(text: str) -> str:
    """The condition, if the line is one or labels one: `id = 9`, `Filter: open orders`."""
    label, value = label_of(text)
    if re.fullmatch(rf"(?:\w+ )?{_NARROWING}(?: clause| to| by)?", label):
        return value
    return text if re.match(_CLAUSE, text.lower()) and not text.endswith(":") else ""


def narrows_in_words(text: str) -> bool:
    start = r"(?:for|where|when|with|without|just|from|since|before|after|between|ignor\w+|skip\w*|first|last|but|not) "
    return bool(re.search(rf"(?i)^{start}|\b(?:only|except|exclud\w+|limited to|restricted to)\b", text))


def is_mistyped_sql(text: str) -> bool:
    """Whether no step for a person looks like this, though it is no statement either."""
    if re.search(r"(?i)\b(?:the|an|your|injection|payload|example|not run|enter|type)\b|:$", text[:200]):
        return False
    text = re.sub(r"(?i)^(?:run|execute|sql|query)\b[\w ]*: *|^(?:run|execute) ", "", text[:300])
    first = re.split("[^A-Za-z]", text)[0]
    word, clause = first.lower(), re.search(r"(?i)\b(?:from|form|frm|into|set|where)\b *\S", text)
    if re.match(r"(?i)[\w ;.]{0,30}(?:\*|count *\(.{0,30}) *(?:from|form|frm|fro)\b|\w+ count *\( *\*", text):
        return True
    if word in (*_VERBS, "with"):
        return bool(
            clause and re.search(r"(?i)[*;]|(?:count|sum|min|max|avg) ?\(" if first.istitle() else r"[*=;(_]", text)
        )
    misspelt = any(is_typo(word, verb) and word not in (f"{verb}s", f"{verb}d") for verb in _VERBS)
    return bool(clause and misspelt) or bool(
        not first.istitle() and re.match(rf"(?i)(?:\S+ ){{0,3}}from \S+ where {_CONDITION}", text)
    )


def is_about_rows(name: str) -> bool:
    """`Ignore: duplicates` names no column."""
    return bool(
        re.search(
            r"(?i)[=<>]|^(?:duplicates?|nulls?|blanks?|headers?|trailers?)$|\b(?:rows?|records?|where|is|are)\b", name
        )
    )
