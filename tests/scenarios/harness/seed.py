"""A migrated database that new stacks copy, which takes half the CPU of making one.

The tests of deploy/up itself, of the package and of chaos start from nothing, as users do."""
import pathlib
import subprocess
import urllib.parse

from .stack import Stack


def login_of(stack, daemon):
    variables = pathlib.Path(f"/proc/{stack.pid(daemon)}/environ").read_text().split("\0")
    return next(each.partition("=")[2] for each in variables
                if each.startswith("FLAGFALL_DATABASE_URL="))


def cheapen(stack):
    """SCRAM costs each connection 4,096 rounds of hashing, which is slow under ASan. And tests end
    processes but never the machine, so nothing that they see depends on fsync."""
    urls = [stack.env["FLAGFALL_DATABASE_URL"], *(login_of(stack, each) for each in stack.daemons)]
    data = stack.state / "postgres/data"
    with open(data / "postgresql.auto.conf", "a") as settings:
        settings.write("fsync = off\n")
    # With this method, a role that has a SCRAM password still logs in by SCRAM.
    (data / "pg_hba.conf").write_text("host all all 127.0.0.1/32 md5\n"
                                      "host replication all 127.0.0.1/32 md5\n")
    stack.sql("SELECT pg_reload_conf()")
    for login in map(urllib.parse.urlsplit, urls):
        stack.sql(f"SET LOCAL password_encryption = md5; ALTER ROLE {login.username} PASSWORD %s",
                  login.password)


class Seed:
    def __init__(self, state, port):
        self.state = state
        stack = Stack(state, port)
        try:
            stack.up()
            cheapen(stack)
        finally:
            stack.down()

    def copy_to(self, state):
        kept = (self.state / name for name in ("secrets", "postgres", "migrate.log"))
        subprocess.run(["cp", "--archive", *kept, state], check=True)
