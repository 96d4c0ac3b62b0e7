"""sql/schema.sql shows what the migrations add up to, and is only for reading."""
import re
import subprocess

from harness.contract import ROOT
from harness.stack import BIN

SCHEMA = (ROOT / "sql/schema.sql").read_text()


def test_it_is_what_the_migrations_give():
    generated = subprocess.check_output([ROOT / "sql/make-schema.py"], text=True)
    assert SCHEMA == generated, "it is out of date; run: sql/make-schema.py >sql/schema.sql"


def test_every_table_says_what_it_holds():
    bare = re.findall(r"\n\nCREATE TABLE (\S+)", SCHEMA)
    assert not bare, "give each a COMMENT ON TABLE in its migration"


def test_no_program_carries_it():
    assert SCHEMA.splitlines()[0].encode() not in (BIN / "flagfall").read_bytes()
