"""A private stack's PostgreSQL: its outbox, its connections, and pgbench as a baseline."""

import re
import subprocess
import time
from typing import Any

import psycopg2

from .target import ROOT, BenchError, Target

PGBENCH = "/usr/lib/postgresql/15/bin/pgbench"
BASELINES = ROOT / "bench/baselines"


class Database:
    def __init__(self, target: Target) -> None:
        self.connection = psycopg2.connect(target.env["FLAGFALL_DATABASE_URL"])
        self.connection.autocommit = True
        self.env = {**target.env, "PGPASSWORD": self.connection.info.password}

    def close(self) -> None:
        self.connection.close()

    def value(self, statement: str) -> Any:
        with self.connection.cursor() as cursor:
            cursor.execute(statement)
            return cursor.fetchone()[0] if cursor.description else None

    def drain_outbox(self) -> float:
        """Gives the seconds that it took for geo-svc to hear of every change."""
        started = time.monotonic()
        while self.value("SELECT EXISTS (SELECT FROM trips.outbox)"):
            if time.monotonic() > started + 120:
                raise BenchError("the outbox did not drain in 120 s")
            time.sleep(0.01)
        return time.monotonic() - started

    def backends(self, daemon: str) -> frozenset[int]:
        """The processes that serve a daemon's connections."""
        query = f"SELECT pid FROM pg_stat_activity WHERE application_name = '{daemon}'"
        return frozenset(self.value(f"SELECT ARRAY({query})"))

    def add_baseline_tables(self, name: str) -> None:
        self.value((BASELINES / f"{name}_tables.sql").read_text())

    def pgbench(self, script: str, clients: int, each: int) -> tuple[int, float]:
        """Gives the transactions done, and their rate. It runs by count, since a time limit would
        include the connecting."""
        info = self.connection.info
        command = [PGBENCH, "--no-vacuum", "--protocol=prepared", f"--client={clients}"]
        command += [f"--transactions={each}", f"--file={BASELINES / script}.pgbench"]
        command += [f"--host={info.host}", f"--port={info.port}", f"--username={info.user}"]
        done = subprocess.run([*command, info.dbname], env=self.env, capture_output=True, text=True)
        found = re.search(r"actually processed: (\d+).*tps = ([\d.]+)", done.stdout, re.DOTALL)
        if done.returncode or not found:
            raise BenchError(f"pgbench: {done.stderr.strip()}")
        return int(found[1]), float(found[2])
