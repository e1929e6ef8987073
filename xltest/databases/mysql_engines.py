"""Whether a statement may change a table that MySQL cannot roll back, be it through a view, trigger or routine."""

from collections.abc import Callable
from typing import Any

from xltest.databases.mysql import MySQL
from xltest.sql import effects

_HERE = "coalesce(nullif(%s, ''), database())"
_TABLE = f"""select table_type, engine, transactions
    from information_schema.tables left join information_schema.engines using (engine)
    where table_schema = {_HERE} and table_name = %s"""
_VIEW = f"select view_definition from information_schema.views where table_schema = {_HERE} and table_name = %s"
_TRIGGERS = f"""select lower(event_manipulation), action_statement from information_schema.triggers
    where event_object_schema = {_HERE} and event_object_table = %s"""
_ROUTINES = "select routine_schema, routine_definition from information_schema.routines where lower(routine_name) in %s"


def lasting_change(sql: str, ask: Callable[..., list[Any]]) -> str:
    """The reason, or nothing. The server itself tells only once the change is made."""
    due, seen = [("", sql)], set()
    while due:
        place, text = step = due.pop()
        if step in seen or not text:
            continue
        seen.add(step)
        names = {name.lower() for name in effects.names_in(text, MySQL.dialect)}
        events = {"insert", "delete"} if "replace" in names else names & {"insert", "update", "delete"}
        for given, table in set(effects.written(text, MySQL.dialect)):
            schema = given or place
            for kind, engine, transactions in ask(_TABLE, schema, table):
                if kind == "VIEW":
                    due += [(schema, f"update {_tables_of(view)}") for (view,) in ask(_VIEW, schema, table)]
                elif transactions != "YES" and kind != "SEQUENCE":
                    return f"This statement may change '{table}', whose engine {engine} has no transactions"
                due += [(schema, body) for event, body in ask(_TRIGGERS, schema, table) if event in events]
        if routines := names if "call" in names else effects.called(text, MySQL.dialect):
            due += ask(_ROUTINES, sorted(routines))
    return ""


def _tables_of(view: str) -> str:
    return view.partition(" from ")[2]
