"""For tests that damage or migrate a database: a spare one, and a way to empty any."""
import contextlib
import subprocess
import uuid

import psycopg2
from suite.daemons import TABLE

from .stack import BIN, DAEMONS

SCHEMAS = ["flagfall", *(row.schema for row in TABLE if row.schema)]
# An earlier release's database lacks the schemas of the daemons that came after it.
DROP_SCHEMAS = f"DROP SCHEMA IF EXISTS {', '.join(SCHEMAS)} CASCADE"


class Database:
    """Another database in the stack's PostgreSQL."""

    def __init__(self, stack, template):
        self.stack, self.name = stack, f"test_{uuid.uuid4().hex}"
        self.server = stack.env["FLAGFALL_DATABASE_URL"].rpartition("/")[0]
        self.url = f"{self.server}/{self.name}"
        stack.disconnect()  # since a template may have no connections
        self.sql(f"CREATE DATABASE {self.name} TEMPLATE {template}", "template1")

    def sql(self, statement, name=None):
        with contextlib.closing(psycopg2.connect(f"{self.server}/{name or self.name}",
                                                 options="-c search_path=trips")) as connection:
            connection.autocommit = True
            cursor = connection.cursor()
            cursor.execute(statement)
            return cursor.fetchall() if cursor.description else None

    def flagfall(self, command):
        return self.stack.flagfall(command, database_url=self.url)

    def refusal_of(self, daemon):
        run = subprocess.run([BIN / daemon, "--port", str(self.stack.port + 19)], text=True,
                             env=self.stack.environment(database_url=self.url), timeout=60,
                             capture_output=True)
        assert run.returncode == 1
        return run.stderr.splitlines()[-1]


def restore(stack, dump):
    for daemon in DAEMONS:
        stack.kill(daemon)
    stack.sql(DROP_SCHEMAS)
    subprocess.run(["pg_restore", "--single-transaction", "--dbname",
                    stack.env["FLAGFALL_DATABASE_URL"], dump], check=True)
    stack.redis().flushall()
    stack.up()
