"""The files of one release's recording, and moving a recording to the present.

A recording is a folder that is named after its release:

    schema.dump    The tables, functions, triggers and grants, as pg_dump wrote them.
    rows.dump      The data, likewise.
    replies.jsonl  What the release answered: a line for each reply, with the calls that got it.
    notes.json     When it was made, and what only its clients knew, such as a tracker's address.
"""
import datetime
import json
import re

# The recorder's servers had ports of their own, so the files name them by these instead.
ADDRESSES = {name: f"http://{name}.invalid" for name in ("flagfall", "receiver", "stripe", "vnpay")}

# A stored fix begins with its time in milliseconds.
FIX_SIZE, FIX_TIME_SIZE = 18, 6


def is_subject(value):
    """Whether this is a trip, an order or the like, which many replies repeat."""
    return isinstance(value, dict) and len(str(value.get("id"))) == 36


def packed(value, seen):
    """A subject that has been seen becomes its id under "like", and the members that differ."""
    if isinstance(value, list):
        return [packed(item, seen) for item in value]
    if not isinstance(value, dict):
        return value
    if not is_subject(value):
        return {name: packed(member, seen) for name, member in value.items()}
    first = seen.setdefault(value["id"], value)
    if first is value or not first.keys() <= value.keys():
        return value
    return {"like": value["id"], **{name: member for name, member in value.items()
                                    if name not in first or first[name] != member}}


def unpacked(value, seen):
    if isinstance(value, list):
        return [unpacked(item, seen) for item in value]
    if not isinstance(value, dict):
        return value
    if "like" in value:
        return {**seen[value.pop("like")], **value}
    if not is_subject(value):
        return {name: unpacked(member, seen) for name, member in value.items()}
    seen.setdefault(value["id"], value)
    return value


def write(folder, schema, rows, replies, notes, addresses):
    """`addresses` has the real one for each name in ADDRESSES."""
    seen = {}
    lines = (json.dumps(packed(reply, seen), ensure_ascii=False, separators=(",", ":")) + "\n"
             for reply in replies)
    folder.mkdir(exist_ok=True)
    for file, text in {"schema.dump": schema, "rows.dump": rows, "replies.jsonl": "".join(lines),
                       "notes.json": json.dumps(notes, indent=1) + "\n"}.items():
        for name, address in addresses.items():
            text = text.replace(address, ADDRESSES[name])
        (folder / file).write_text(text)


def texts_moved(text, by):
    """Every time in a text, in UTC or on a city's clock, and in whichever form it is stored."""
    by_ms = by // datetime.timedelta(milliseconds=1)

    def minute(found):
        return (datetime.datetime.fromisoformat(found[0]) + by).isoformat(found[1], "minutes")

    def day(found):
        return found[1] + (datetime.date.fromisoformat(found[2]) + by).isoformat()

    def uuid(found):
        digits = f"{int(found[1] + found[2], 16) + by_ms:012x}"
        return f"{digits[:8]}-{digits[8:]}"

    for pattern, move in {
        r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d": minute,
        r'\b((?:from|to)(?:=|":"))(\d{4}-\d\d-\d\d)(?!T)': day,  # a statement's period
        r"([0-9a-f]{8})-([0-9a-f]{4})(?=-7[0-9a-f]{3}-)": uuid,  # ids begin with their time
        r'(?<=")\d{16}(?=")': lambda found: str(int(found[0]) + by_ms * 1000),  # exported trails
    }.items():
        text = re.sub(pattern, move, text)
    return text


def trails_moved(rows, by):
    """The times that are packed into the bytes of geo.trails."""
    def fixes(found):
        data = bytearray.fromhex(found[0])
        for start in range(0, len(data), FIX_SIZE):
            time = slice(start, start + FIX_TIME_SIZE)
            at_ms = int.from_bytes(data[time], "little") + by // datetime.timedelta(milliseconds=1)
            data[time] = at_ms.to_bytes(FIX_TIME_SIZE, "little")
        return data.hex()

    return re.sub(r"(?ms)^COPY geo\.trails .*?^\\\.$",
                  lambda table: re.sub(r"(?<=\\x)[0-9a-f]+", fixes, table[0]), rows)


class Recording:
    """A release's recording, as if it had been made within the last minute. So its offers are
    open, and its trails and keys are kept, whatever today's date is."""

    def __init__(self, folder, addresses):
        made_at = json.loads((folder / "notes.json").read_text())["made_at"]
        age = datetime.datetime.now(datetime.UTC) - datetime.datetime.fromisoformat(made_at)
        by = datetime.timedelta(minutes=age // datetime.timedelta(minutes=1))

        def read(file):
            text = texts_moved((folder / file).read_text(), by)
            for name, address in addresses.items():
                text = text.replace(ADDRESSES[name], address)
            return text

        seen = {}
        self.release = folder.name
        self.schema = (folder / "schema.dump").read_text()
        self.rows = trails_moved(read("rows.dump"), by)
        self.notes = json.loads(read("notes.json"))
        self.replies = [unpacked(json.loads(line), seen)
                        for line in read("replies.jsonl").splitlines()]
        self.bodies = {tuple(call.split(" ")): reply["body"]
                       for reply in self.replies for call in reply["calls"]}

    def body(self, path):
        """What the release answered to the operator."""
        return self.bodies["operator", "olga", path]

    def listed(self, subjects):
        """All the trips, orders, auctions or payments, newest first."""
        return self.body(f"/v1/{subjects}?limit=500")[subjects]
