"""Say what is wrong with a settings file in its own terms. msgspec's messages name neither the table nor a remedy."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import inspect

from xltest.model.problems import did_you_mean
from xltest.settings.settings import SettingsFile

_WANTED: dict[type[inspect.Type], tuple[type, str]] = {
    inspect.StrType: (str, "text in quotes"),
    inspect.BoolType: (bool, "true or false"),
    inspect.IntType: (int, "a whole number"),
    inspect.ListType: (list, 'a list, such as ["a", "b"]'),
    inspect.DictType: (dict, "a table"),
    inspect.StructType: (dict, "a table"),
}


def explain(document: dict[str, Any]) -> str:
    return next(_mistakes(document, inspect.type_info(SettingsFile), ""), "")


def unknown_key(document: dict[str, Any]) -> str:
    mistakes = _mistakes(document, inspect.type_info(SettingsFile), "")
    return next((mistake for mistake in mistakes if "unknown key" in mistake), "")


def _mistakes(value: Any, wanted: inspect.Type, setting: str) -> Iterator[str]:
    choices = [each for each in getattr(wanted, "types", [wanted]) if type(each) in _WANTED]
    fitting = [each for each in choices if _fits(value, _WANTED[type(each)][0])]
    if choices and not fitting:
        yield f"{setting} must be {' or '.join(dict.fromkeys(_WANTED[type(each)][1] for each in choices))}."
    tags = {str(each.tag): each for each in fitting if isinstance(each, inspect.StructType) and each.tag}
    if tags:
        kind = str(value.get("kind", "command"))
        if kind not in tags:
            yield f"[{setting}] has the unknown kind '{kind}'. {did_you_mean(kind, tags)}"
            return
        fitting = [tags[kind]]
    for each in fitting[:1]:
        if isinstance(each, inspect.StructType):
            yield from _in_table(value, each, setting)
        elif isinstance(each, inspect.DictType):
            for key, item in value.items():
                yield from _mistakes(item, each.value_type, f"{setting}.{key}")
        elif isinstance(each, inspect.ListType):
            for item in value:
                yield from _mistakes(item, each.item_type, f"each item of {setting}")


def _fits(value: Any, wanted: type) -> bool:
    try:
        msgspec.convert(value, wanted, strict=False)
    except msgspec.ValidationError:
        return False
    return True


def _in_table(table: dict[str, Any], wanted: inspect.StructType, setting: str) -> Iterator[str]:
    fields = {field.encode_name: field for field in wanted.fields}
    place = f"[{setting}] has" if setting else "there is"
    for key, value in table.items():
        if key in fields:
            yield from _mistakes(value, fields[key].type, f"{setting}.{key}".lstrip("."))
        elif key != wanted.tag_field:
            known = [*fields] if setting else [*fields, "environments"]
            yield f"{place} an unknown key '{key}'. {did_you_mean(key, known)}"
    for name, field in fields.items():
        if field.required and name not in table:
            yield f"[{setting}] needs the key '{name}'."
