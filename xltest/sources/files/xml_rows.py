"""Which element of an XML document is a row."""

from collections.abc import Iterator

from xltest.model.problems import CannotCheck
from xltest.model.table import Doubt
from xltest.sources.files.documents import (
    is_a_collection,
    is_a_complaint,
    is_a_key,
    is_about_the_rows,
    may_be_elsewhere,
)
from xltest.workspace import Workspace


class Element:
    """All the elements that have one path from the root."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.count = 0
        self.has_fields = False  # Attributes, or elements of its own.
        self.attributes: set[str] = set()  # Those of the first.
        self.children: dict[str, Element] = {}

    def is_a_list(self) -> bool:
        """Whether it stands once, and holds records or nothing."""
        records = all(each.has_fields for each in self.children.values())
        return self.count == 1 and records and is_a_collection(self.name) and not self.has_a_key()

    def has_a_key(self) -> bool:
        return any(
            map(is_a_key, [*self.attributes, *(each.name for each in self.children.values() if not each.has_fields)])
        )

    def descendants(self) -> Iterator["Element"]:
        for child in self.children.values():
            yield child
            yield from child.descendants()


def row_elements(parent: Element, file: str) -> set[Element]:
    """The outermost element that repeats, or in a file of one record the outermost that has plain fields."""
    children = list(parent.children.values())
    nested = [child for child in children if child.has_fields]
    repeated = [child for child in nested or children if child.count > 1]
    if not nested:
        return set(children) if len(children) == len(repeated) == 1 or not children else {parent}
    holders = [child for child in nested if any(each.count > 1 and each.has_fields for each in child.descendants())]
    choices = repeated or holders or nested
    if len(choices) > 1:
        names = " or ".join(f"'Options: record={each.name}'" for each in choices[:3])
        raise CannotCheck(f"{file} has several kinds of record. Say which element is a row, as in {names}.")
    [choice] = choices
    is_record = repeated or not choice.children or any(not each.has_fields for each in choice.children.values())
    return {choice} if is_record else row_elements(choice, file)


def doubts_about(row: Element, root: Element, file: str, space: Workspace) -> Iterator[tuple[Doubt, str]]:
    """For a row element that the tester did not name."""
    path = [each for each in (root, *root.descendants()) if each is row or row in each.descendants()]
    beside = [child for each in path[:-1] for child in each.children.values() if child not in path]
    beside = [each for each in beside if not (is_about_the_rows(each.name) or is_a_complaint(each.name))]
    outside = [inner for each in beside for inner in (each, *each.descendants())]
    why = may_be_elsewhere(
        file,
        f"<{row.name}> in <{path[-2].name}> was taken for a row"
        if path[:-1]
        else "the whole document was taken for one row",
    )
    # Records under another parent are left out whichever columns the tester names.
    if any(each.name == row.name or (each.has_fields and each.count > 1) for each in outside):
        space.stop_pass(why)
    listed = (
        len(path) > 1 and path[-2].name.lower().startswith(row.name.lower()[:-1]) and is_a_collection(path[-2].name)
    )
    keyed = row.has_a_key() and not is_a_collection(row.name)
    holds_records = any(each.count > row.count and (each.has_fields or row.count == 1) for each in row.descendants())
    wraps = row.count == 1 and any(
        is_a_collection(each.name) or is_a_complaint(each.name) for each in (row, *row.descendants())
    )
    if (
        any(is_about_the_rows(each.name) or (beside and is_a_complaint(each.name)) for each in path[1:])
        or any(each.has_a_key() and not is_a_collection(each.name) for each in path[:-1])
        or any(is_a_collection(each.name) and not each.name.lower().endswith("count") for each in beside)
        or ((holds_records or wraps) and not listed and not (keyed and (row.count > 1 or not holds_records)))
    ):
        yield Doubt.NAMES, why
