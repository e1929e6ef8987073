"""The keys of a `[jobs.NAME]` table, by its `kind`."""

from msgspec import Struct


class CommandJob(Struct, frozen=True, forbid_unknown_fields=True, tag_field="kind", tag="command"):
    command: list[str]
    figures: dict[str, str] = {}


Job = CommandJob
