"""Holds requests up inside PostgreSQL, so that a test chooses their order or their fate."""
import concurrent.futures
import contextlib
import os
import signal

from .waiting import eventually

# A batch of steps gives up after 2 ms and each is sent again alone, so it keeps no place in line.
WAITING = """SELECT count(*) FROM pg_stat_activity WHERE wait_event_type = 'Lock'
             AND query ~ 'trip_(apply|create)|(driver|rating)_put|_replay|_place|_locate'
                         '|order_cancel'
             AND query !~ 'trip_apply_batch'"""


def await_waiters(stack, count):
    eventually(lambda: stack.sql(WAITING) == [(count,)])


@contextlib.contextmanager
def holding(stack, statement, *parameters, commits=False):
    """Keeps the statement's locks until the block ends. Gives a function that starts a call, and
    returns its future once the call is waiting behind those started before it. The statement's
    changes are undone, unless it `commits`."""
    futures = []

    def queue(call):
        futures.append(pool.submit(call))
        await_waiters(stack, len(futures))
        return futures[-1]

    with concurrent.futures.ThreadPoolExecutor(8) as pool, stack.database() as database:
        database.cursor().execute(statement, parameters or None)
        yield queue
        if commits:
            database.commit()


def holding_trip(stack, trip):
    return holding(stack, "SELECT FROM trips.trips WHERE id = %s FOR NO KEY UPDATE", trip["id"])


def holding_driver(stack, driver):
    return holding(stack, "SELECT FROM trips.drivers WHERE id = %s FOR NO KEY UPDATE", driver.id)


def holding_sale(stack, sale):
    return holding(stack, "SELECT FROM market.sales WHERE id = %s FOR NO KEY UPDATE", sale["id"])


def holding_auction(stack, auction):
    return holding(stack, "SELECT FROM market.auctions WHERE id = %s FOR NO KEY UPDATE",
                   auction["id"])


def holding_bookings(stack, rider):
    """The rider's bookings wait to hear whether this trip of theirs commits. It never does."""
    return holding(stack, """
        INSERT INTO trips.trips (id, status, version, rider_id, city, ride, dispatch, created_at,
                                 status_since, deadline_at, billing, fare, currency, fare_lines)
        VALUES (gen_random_uuid(), 'searching', 1, %s, '', '{}', '{}', now(), now(), now(),
                '{}', 0, 'USD', '{}')""", rider.id)


def in_order(hold, *calls):
    """The calls' results. All are under way at once, and they get the lock in this order."""
    with hold as queue:
        futures = [queue(call) for call in calls]
    return [future.result() for future in futures]


@contextlib.contextmanager
def postgres_frozen(stack):
    """The postmaster, so that nobody connects, and the daemons' backends."""
    pids = stack.sql("SELECT pid FROM pg_stat_activity WHERE application_name LIKE '%-svc'")
    with stack.frozen("postgres"), contextlib.ExitStack() as thaw:
        for pid, in pids:
            os.kill(pid, signal.SIGSTOP)
            thaw.callback(os.kill, pid, signal.SIGCONT)
        yield
