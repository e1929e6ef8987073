"""What the names in a JSON or XML document say about which of its parts holds the rows."""

import re


def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name.rpartition(".")[2])).lower()


def is_about_the_rows(name: str) -> bool:
    """A header, links or paging, which come with the rows and are not rows."""
    about = "head|header|hdr|trailer|footer|meta|metadata|info|summary|control|totals?|links?|pages?|paging|pagination"
    return bool(
        re.search(rf"\b(?:{about}|columns?|fields?|schema|parameters?|params?|filters?|facets?)$", _words(name))
    )


def is_a_complaint(name: str) -> bool:
    return bool(re.search(r"\b(?:error|warning|message|fault)s?$", _words(name)))


def is_a_key(name: str) -> bool:
    """What one record is known by. A batch's or a request's number is not."""
    words = _words(name)
    of_the_file = r"(?:batch|request|run|file|job|export|extract|load|feed|message|trace|correlation|page|sequence)\b"
    return bool(re.search(r"\b(?:id|no|number|key|sku)$", words)) and not re.match(of_the_file, words)


def is_a_collection(name: str) -> bool:
    return bool(re.search(r"(?:[^su]s|list|data|set|batch|group|result|response|body|count)$", _words(name)))


def may_be_elsewhere(file: str, taken: str) -> str:
    return f"{file}: {taken}, but the rows may be another part of it. Name that part with 'Options: record='."
