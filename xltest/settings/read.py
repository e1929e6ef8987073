"""Read xltest.toml, say what is wrong with it, and apply the environment, `${env:…}` values and flags to it."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import inspect

from xltest.databases.connection_settings import ConnectionSettings, parse_url
from xltest.model import LOCAL
from xltest.model.problems import CannotRun, did_you_mean
from xltest.model.sheets import Field
from xltest.settings.folders import Folders
from xltest.settings.secrets import Masks, Secrets
from xltest.settings.settings import Settings, SettingsFile

_ENV = re.compile(r"\$\{env:([^}]+)\}")
_WANTED: dict[type[inspect.Type], tuple[type, str]] = {
    inspect.StrType: (str, "text in quotes"),
    inspect.BoolType: (bool, "true or false"),
    inspect.IntType: (int, "a whole number"),
    inspect.ListType: (list, 'a list, such as ["a", "b"]'),
    inspect.DictType: (dict, "a table"),
    inspect.StructType: (dict, "a table"),
}


def load_settings(
    folder: Path,
    *,
    config: Path | None = None,
    env: str | None = None,
    db: Sequence[str] = (),
    variables: Mapping[str, str] | None = None,
) -> Settings:
    """The settings for a workbook in `folder`."""
    path = (config or folder / "xltest.toml").absolute()
    typed = _read(path) if config or path.exists() else {}
    document = _with_environment(path, dict(typed), env)
    from_env: list[str] = []
    unset: list[tuple[str, str]] = []
    document = _with_env_values(document, "", from_env, unset)
    flagged = dict(map(_flagged_connection, db))
    secrets = Secrets(from_env)
    secrets.find_in([document, flagged, dict(variables or {})])
    file = _validated(path, document, secrets)

    replaced = {name.casefold() for name in flagged}
    unused = tuple(f"connections.{name}." for name in file.connections if name.casefold() in replaced)
    connections = {name: each for name, each in file.connections.items() if name.casefold() not in replaced}
    connections |= {name: ConnectionSettings(url) for name, url in flagged.items()}
    for name, connection in connections.items():
        _vet_connection(path, name, connection)
    named = {name: _as_text(value) for name, value in file.variables.items()} | dict(variables or {})
    return Settings(
        path=path,
        folders=Folders(folder, [path.parent / other for other in file.folders], path),
        connections=connections,
        flagged=frozenset(flagged),
        jobs=file.jobs,
        variables={name.casefold(): value for name, value in named.items()},
        sheets=tuple(file.sheets),
        columns={_field(path, key): header for key, header in file.columns.items()},
        masks=Masks(file.mask),
        secrets=secrets,
        email=file.email,
        log=file.log,
        environment=env or "",
        unset=tuple((setting, name) for setting, name in unset if not setting.startswith(unused)),
        environments=tuple(typed.get("environments", ())),
    )


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise CannotRun(f"{path}: the settings cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise CannotRun(f"{path}: the settings are not UTF-8 text. Save the file again as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise CannotRun(
            f"{path}: {error}. Text needs quotes, and a Windows path needs single ones: folders = ['C:\\data']."
        ) from error


def _with_environment(path: Path, document: dict[str, Any], env: str | None) -> dict[str, Any]:
    environments = document.pop("environments", {})
    if not isinstance(environments, dict) or not all(isinstance(each, dict) for each in environments.values()):
        raise CannotRun(f"{path}: each environment is a table, such as [environments.uat.connections.target].")
    for name, overrides in environments.items():
        # A typo is found today, and not on the day that its environment is first used.
        for mistake in _mistakes_in(_merged(document, overrides)):
            if "unknown key" in mistake and mistake not in _mistakes_in(document):
                raise CannotRun(f"{path}: in the environment '{name}', {mistake}")
    if not env:
        return document
    if env not in environments:
        hint = did_you_mean(env, environments) or f"Add [environments.{env}.connections.target]."
        raise CannotRun(f"{path}: there is no environment '{env}'. {hint}")
    merged = _merged(document, environments[env])
    if isinstance(masks := document.get("mask"), list) and isinstance(merged["mask"], list):
        merged["mask"] = masks + merged["mask"]
    with suppress(AttributeError, KeyError, TypeError):  # Settings of the wrong shape are explained later.
        for name in environments[env]["connections"].keys() & document["connections"].keys():
            # Leave to write was given for one database, and each of these keys can lead to another.
            base, now = document["connections"][name], merged["connections"][name]
            if any(base.get(key) != now.get(key) for key in ("url", "connect_args", "init_sql")):
                now["writable"] = environments[env]["connections"][name].get("writable", False)
    return merged


def _merged(base: dict[str, Any], override: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in override.items()
    }


def _with_env_values(value: Any, setting: str, used: list[str], unset: list[tuple[str, str]]) -> Any:
    def look_up(match: re.Match[str]) -> str:
        if match[1] not in os.environ:
            unset.append((setting, match[1]))
            return match[0]
        used.append(os.environ[match[1]])
        return used[-1]

    if isinstance(value, dict):
        return {key: _with_env_values(each, f"{setting}.{key}".lstrip("."), used, unset) for key, each in value.items()}
    if isinstance(value, list):
        return [_with_env_values(each, setting, used, unset) for each in value]
    return _ENV.sub(look_up, value) if isinstance(value, str) else value


def _validated(path: Path, document: dict[str, Any], secrets: Secrets) -> SettingsFile:
    jobs = document.get("jobs")
    for job in jobs.values() if isinstance(jobs, dict) else ():
        if isinstance(job, dict):
            job.setdefault("kind", "command")
    try:
        # Not strict, so that a port can come from `${env:…}` as text.
        return msgspec.convert(document, SettingsFile, strict=False)
    except msgspec.ValidationError as error:
        raise CannotRun(secrets.scrub(f"{path}: {next(_mistakes_in(document), error)}")) from None


def _flagged_connection(flag: str) -> tuple[str, str]:
    named = re.fullmatch(r"([\w-]+)=(.+)", flag, re.DOTALL)
    name, url = named.groups() if named else ("default", flag)
    # A path typed at the prompt starts from where the tester stands, not from the settings file.
    return name, parse_url(url).with_file(lambda file: Path(file).absolute())


def _vet_connection(path: Path, name: str, connection: ConnectionSettings) -> None:
    if name.casefold() == LOCAL:
        raise CannotRun(f"{path}: the connection '{LOCAL}' is built in. Give yours another name.")
    if not (connection.address.scheme or connection.url.startswith("${env:")):
        raise CannotRun(
            f"The connection '{name}' (from {path.name} or --db) needs a URL, "
            "such as postgresql://user@host/database or sqlite:///warehouse.db."
        )
    if connection.timezone != "UTC":
        from zoneinfo import available_timezones

        if connection.timezone not in (zones := available_timezones()):
            hint = did_you_mean(connection.timezone, sorted(zones))
            raise CannotRun(f"{path}: connections.{name} has the unknown timezone '{connection.timezone}'. {hint}")


def _field(path: Path, key: str) -> Field:
    name = key.casefold().replace(" ", "_")
    aliases = {"status": Field.VERDICT, "remarks": Field.VERDICT, "actual_results": Field.ACTUAL}
    if field := (aliases | {each.value: each for each in Field}).get(name):
        return field
    raise CannotRun(f"{path}: [columns] has the unknown key '{key}'. {did_you_mean(key, Field)}")


def _as_text(value: object) -> str:
    return str(value).upper() if isinstance(value, bool) else str(value)


def _mistakes_in(document: dict[str, Any]) -> Iterator[str]:
    """In the file's own terms. msgspec's messages name neither the table nor a remedy."""
    return _mistakes(document, inspect.type_info(SettingsFile), "")


def _mistakes(value: Any, wanted: inspect.Type, setting: str) -> Iterator[str]:
    choices = [each for each in getattr(wanted, "types", [wanted]) if type(each) in _WANTED]
    matching = [each for each in choices if _fits(value, _WANTED[type(each)][0])]
    if choices and not matching:
        yield f"{setting} must be {' or '.join(dict.fromkeys(_WANTED[type(each)][1] for each in choices))}."
    tags = {str(each.tag): each for each in matching if isinstance(each, inspect.StructType) and each.tag}
    if tags:
        kind = str(value.get("kind", "command"))
        if kind not in tags:
            yield f"[{setting}] has the unknown kind '{kind}'. {did_you_mean(kind, tags)}"
            return
        matching = [tags[kind]]
    for each in matching[:1]:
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
