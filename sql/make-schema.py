#!/usr/bin/python3
"""Prints sql/schema.sql: what the migrations add up to, laid out for reading.

Usage: sql/make-schema.py >sql/schema.sql

It applies the migrations to a temporary PostgreSQL, and describes what that then holds.
"""
import contextlib
import os
import pathlib
import re
import shutil
import subprocess
import tempfile
import textwrap
from collections.abc import Iterator
from typing import Any

import psycopg2

SQL = pathlib.Path(__file__).resolve().parent
TOOLS = pathlib.Path("/usr/lib/postgresql/15/bin")
WIDTH = 120
HEAD = """\
-- The whole schema, as the migrations leave it. This file is for reading: nothing runs it.
-- To change the schema, add a migration, and then run: sql/make-schema.py >sql/schema.sql
-- The comments come from COMMENT ON. Functions are in sql/functions, rights in sql/grants.sql.
"""

SCHEMAS = """SELECT oid, nspname, obj_description(oid, 'pg_namespace') FROM pg_namespace
             WHERE nspname !~ '^(pg_|information_schema$|public$)' ORDER BY oid"""
# Types, then sequences, then tables by name. The sequence of an identity column is left out.
RELATIONS = """
    SELECT oid, oid::regclass::text, relkind, pg_get_partkeydef(oid), reloptions,
           coalesce(obj_description(oid, 'pg_class'), obj_description(reltype, 'pg_type'))
    FROM pg_class WHERE relnamespace = %s AND relkind IN ('c', 'S', 'r', 'p') AND NOT relispartition
      AND NOT (relkind = 'S' AND oid IN (SELECT objid FROM pg_depend WHERE deptype = 'i'))
    ORDER BY strpos('cS', relkind::text) = 0, relkind = 'S', relname"""
COLUMNS = """
    SELECT attname, concat_ws(' ', format_type(atttypid, atttypmod),
           (SELECT 'COLLATE ' || quote_ident(collname) FROM pg_collation
            WHERE oid = attcollation AND collname <> 'default'),
           CASE WHEN attnotnull THEN 'NOT NULL' END,
           'DEFAULT ' || pg_get_expr(adbin, adrelid, true),
           CASE WHEN attidentity <> '' THEN 'GENERATED ALWAYS AS IDENTITY' END),
           col_description(attrelid, attnum)
    FROM pg_attribute LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped ORDER BY attnum"""
CONSTRAINTS = """SELECT conname, pg_get_constraintdef(oid, true) FROM pg_constraint
                 WHERE conrelid = %s ORDER BY strpos('pufc', contype::text), conname"""
INDEXES = """SELECT pg_get_indexdef(indexrelid, 0, true), obj_description(indexrelid, 'pg_class')
             FROM pg_index WHERE indrelid = %s AND NOT EXISTS (
                 SELECT FROM pg_constraint WHERE conindid = indexrelid AND conrelid = indrelid)
             ORDER BY NOT indisunique, indexrelid::regclass::text"""
TRIGGERS = """SELECT pg_get_triggerdef(oid, true), obj_description(oid, 'pg_trigger')
              FROM pg_trigger WHERE tgrelid = %s AND NOT tgisinternal ORDER BY tgname"""
# An empty trigger function only holds the place of one in sql/functions, and is left out.
FUNCTIONS = """
    SELECT format('CREATE FUNCTION %%s(%%s) RETURNS %%s', oid::regproc,
                  pg_get_function_arguments(oid), pg_get_function_result(oid)),
           pg_get_function_sqlbody(oid), prosrc, obj_description(oid, 'pg_proc')
    FROM pg_proc WHERE pronamespace = %s AND prosrc <> 'BEGIN END' ORDER BY proname"""
# The one table whose rows are part of the schema.
RULES = """SELECT quote_literal(action), quote_literal(actor), quote_literal(from_status),
                  quote_literal(to_status), quote_nullable(wait), quote_nullable(code_for)
           FROM trips.rules ORDER BY action, actor, from_status"""

# PostgreSQL's way of writing a definition, and the way that a person would.
SPELLINGS = [
    (r"\s+", " "), (r"\( ", "("), (r" USING btree| ONLY", ""),
    (r"'::(text\[\]|text|jsonb|regclass|timestamp with time zone)", "'"),
    (r" ~~ ", " LIKE "), (r"timestamp with time zone", "timestamptz"),
    (r" ELSE NULL::\w+", ""),
    (r"= ANY \(ARRAY\[(.*?)\]\)", r"IN (\1)"), (r"<> ALL \(ARRAY\[(.*?)\]\)", r"NOT IN (\1)"),
]


@contextlib.contextmanager
def temporary_database() -> Iterator[Any]:
    """Gives a cursor. The server listens only on a socket in its own folder."""
    with tempfile.TemporaryDirectory() as folder:
        # PostgreSQL refuses to run as root.
        owner = "postgres" if os.geteuid() == 0 else None
        if owner:
            shutil.chown(folder, owner)

        def run(tool: str, *arguments: str) -> None:
            subprocess.run([TOOLS / tool, "-D", "data", *arguments], cwd=folder, user=owner,
                           check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--no-sync", "-U", "flagfall", "-A", "trust", "-E", "UTF8", "--locale", "C")
        run("pg_ctl", "start", "-l", "log", "-o", f"-h '' -k '{folder}' -p 5432 -c fsync=off")
        try:
            with contextlib.closing(psycopg2.connect(host=folder, port=5432, user="flagfall",
                                                     dbname="postgres")) as connection:
                connection.autocommit = True
                yield connection.cursor()
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def rows(cursor: Any, query: str, *parameters: object) -> list[Any]:
    cursor.execute(query, parameters or None)
    return list(cursor.fetchall())


def respelled(definition: str) -> str:
    for pattern, replacement in SPELLINGS:
        definition = re.sub(pattern, replacement, definition)
    return definition


def comment(text: str | None, indent: str = "") -> list[str]:
    prefix = f"{indent}-- "
    return textwrap.wrap(text or "", WIDTH, initial_indent=prefix, subsequent_indent=prefix)


def statement(definition: str, remark: str | None) -> list[str]:
    text = f"{respelled(definition)};"
    if len(text) > WIDTH:
        text = re.sub(r" (WHERE|REFERENCING|FOR EACH)\b", r"\n    \1", text, count=1)
    return [*comment(remark), text]


def member_lines(members: list[tuple[str, str | None]]) -> list[str]:
    """Each is a definition and its comment, which goes beside it if it fits, and else above it."""
    lines = []
    for number, (definition, remark) in enumerate(members, 1):
        line = f"    {definition}{',' if number < len(members) else ''}"
        beside = f"{line} -- {remark}"
        lines += [beside] if remark and len(beside) <= WIDTH else [*comment(remark, "    "), line]
    return lines


def members_of(cursor: Any, relation: int) -> list[str]:
    columns = rows(cursor, COLUMNS, relation)
    width = max(len(name) for name, _, _ in columns)
    members = [(f"{name:{width}} {respelled(kind)}", remark) for name, kind, remark in columns]
    for name, definition in rows(cursor, CONSTRAINTS, relation):
        is_named_by_postgres = re.search(r"_([pf]?key|check)\d*$", name)
        members.append((("" if is_named_by_postgres else f"CONSTRAINT {name} ")
                        + respelled(definition), None))
    return member_lines(members)


def rule_lines(cursor: Any) -> list[str]:
    rules = [[f"{value}," for value in rule[:-1]] + [rule[-1]] for rule in rows(cursor, RULES)]
    widths = [max(map(len, column)) for column in zip(*rules)]
    values = [f"    ({' '.join(map(str.ljust, rule, widths)).rstrip()})" for rule in rules]
    return ["INSERT INTO trips.rules VALUES", ",\n".join(values) + ";"]


def relation_lines(cursor: Any, relation: int, name: str, kind: str, partition_key: str | None,
                   options: list[str] | None, remark: str | None) -> list[str]:
    lines = comment(remark)
    if kind == "S":
        return [*lines, f"CREATE SEQUENCE {name};"]
    lines.append(f"CREATE TYPE {name} AS (" if kind == "c" else f"CREATE TABLE {name} (")
    lines += members_of(cursor, relation)
    lines.append(")" + (f" PARTITION BY {partition_key}" if partition_key else "")
                 + (f" WITH ({', '.join(options)})" if options else "") + ";")
    for row in rows(cursor, INDEXES, relation) + rows(cursor, TRIGGERS, relation):
        lines += statement(*row)
    return lines + (rule_lines(cursor) if name == "trips.rules" else [])


def function_lines(head: str, expression: str | None, body: str, remark: str | None) -> list[str]:
    definition = f"\n{respelled(expression)}" if expression else f" LANGUAGE plpgsql AS $${body}$$"
    return [*comment(remark), f"{head}{definition};"]


def paragraphs(cursor: Any) -> Iterator[list[str]]:
    for schema, name, remark in rows(cursor, SCHEMAS):
        yield ["", "-" * WIDTH, *comment(remark), f"CREATE SCHEMA {name};"]
        for relation in rows(cursor, RELATIONS, schema):
            yield relation_lines(cursor, *relation)
        for function in rows(cursor, FUNCTIONS, schema):
            yield function_lines(*function)


def main() -> None:
    with temporary_database() as cursor:
        for path in SQL / "bootstrap.sql", *sorted(SQL.glob("migrations/*.sql")):
            cursor.execute(path.read_text())
        print(HEAD + "\n\n".join(map("\n".join, paragraphs(cursor))))


if __name__ == "__main__":
    main()
