"""Compares a reply with the one that an earlier release gave.

A reply may have gained members, and nothing else may differ, but for the changes that are listed
here. Each turns the old reply into the one that is now due, and quotes its line of CHANGELOG.md.
"""
import collections
import csv
import decimal
import io
import re


def differences(now, then, place=""):
    """Says where a reply has lost or changed something."""
    if isinstance(then, dict) and isinstance(now, dict):
        for name in then:
            if name in now:
                yield from differences(now[name], then[name], f"{place}.{name}")
            else:
                yield f"{place}.{name} has gone"
    elif isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        for index, pair in enumerate(zip(now, then)):
            yield from differences(*pair, f"{place}[{index}]")
    elif now != then or isinstance(now, bool) != isinstance(then, bool):
        yield f"{place} was {then!r:.300} and is {now!r:.300}"


def as_table(text):
    """A CSV file as its heading and its rows. Its byte order mark stays in the first name."""
    rows = csv.DictReader(io.StringIO(text, newline=""))
    return {"columns": rows.fieldnames, "rows": list(rows)}


def written_like(example, amount):
    """An amount in minor units, with as many decimals as the example has."""
    return str(decimal.Decimal(amount).scaleb(decimal.Decimal(example).as_tuple().exponent))


def settlement_of(recording, trip_id, is_for_driver):
    """The lines that a statement has gained for one trip."""
    trip, = (each for each in recording.listed("trips") if each["id"] == trip_id)
    payments = {payment["status"]: payment["amount"] for payment in recording.listed("payments")
                if payment["trip_id"] == trip_id}
    refunded = 0 if "paid" in payments else payments.get("refunded", 0)
    # Before 0.3.0 a refund did not give the rider the voucher back, so the driver's credit stays.
    is_credited = is_for_driver and trip["status"] == "completed"
    return {"voucher_credit": trip.get("discount", 0) if is_credited else 0, "refund": -refunded,
            "write_off": 0}


def statements_take_off_refunds_and_credit_vouchers(recording, call, body):
    """Statements take off refunds and write-offs, and credit vouchers."""
    found = re.fullmatch(r"/v1/statements/[^/]+\?(.*)", call.path)
    if not found:
        return
    rows = as_table(recording.body(f"/v1/statements/{body['driver_id']}/csv?{found[1]}"))["rows"]
    for totals in body["totals"]:
        gained = collections.Counter()
        for row in rows:
            if row["currency"] == totals["currency"]:
                gained.update(settlement_of(recording, row["\ufefftrip_id"], True))
        example = totals["total_decimal"]
        totals["lines"] += [
            {"kind": kind, "amount": amount, "decimal": written_like(example, amount)}
            for kind, amount in gained.items() if amount]
        totals["lines"].sort(key=lambda line: line["kind"])
        totals["total"] += gained.total()
        totals["total_decimal"] = written_like(example, totals["total"])


def csv_has_three_more_columns(recording, call, body):
    """The CSV has three more columns before `total`"""
    if "columns" not in body:
        return
    body["columns"][-1:-1] = ["voucher_credit", "refund", "write_off"]
    for row in body["rows"]:
        gained = settlement_of(recording, row["\ufefftrip_id"], "/statements/" in call.path)
        for kind, amount in gained.items():
            row[kind] = written_like(row["total"], amount)
            row["total"] = str(decimal.Decimal(row["total"]) + decimal.Decimal(row[kind]))


def winners_are_not_named(_, call, body):
    """`winner_id` is `someone` to all but the winner, the seller and operators"""
    if not call.path.startswith("/v1/auctions") or call.role == "operator":
        return
    for auction in body.get("auctions", [body]):
        winner = auction.get("winner_id")
        if winner and call.person not in (winner, auction["merchant_id"]):
            auction["winner_id"] = "someone"


# By the release that made them.
CHANGES = {
    "0.3.0": [statements_take_off_refunds_and_credit_vouchers, csv_has_three_more_columns,
              winners_are_not_named],
}


def changes_since(release):
    def number(version):
        return [int(part) for part in version.split(".")]

    return [change for version, changes in CHANGES.items() if number(version) > number(release)
            for change in changes]
