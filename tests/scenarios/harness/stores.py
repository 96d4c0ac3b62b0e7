"""Looking into the outbox, drivers' homes and stored trails."""
import time

from .people import shifted
from .rides import let_pass, ride_in
from .waiting import eventually


def await_relay(stack):
    eventually(lambda: stack.sql("SELECT count(*) FROM trips.outbox") == [(0,)])


def home_key(driver):
    return f"geo:home:{{{driver.id}}}"


def acknowledged(driver, body):
    """Sends a report until it is taken, as a phone does, and returns the reply."""
    return eventually(lambda: (reply := driver.post("/v1/locations", body)).status == 200
                      and reply.json, 30)


def await_trail(stack, driver, fixes):
    """Each of the fixes must have a latitude of its own."""
    stored = "SELECT lat::float8 FROM geo.trails, geo.trail_fixes(fixes) WHERE driver_id = %s"
    eventually(lambda: {(fix["lat"],) for fix in fixes} <= set(stack.sql(stored, driver.id)))


def ride_with_unsent_fixes(stack, town, driver):
    """Gives the driver a ride that has just ended, and returns a backlog from a minute before."""
    _, _, trip = ride_in(stack, town, "in_progress", driver)
    let_pass(stack, trip, 300)
    driver.act(trip, "complete").expect(200)
    await_relay(stack)
    return [{**shifted(town, 50 * n), "at": time.time() - 60 + 5 * n} for n in (1, 2, 3)]
