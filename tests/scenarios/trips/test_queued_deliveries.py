"""An order from inside an airport or rank goes by its queue, and takes no turn before its time."""
import pytest

from harness.people import shifted
from harness.rides import await_round, match_of, offered
from harness.waiting import eventually
from harness.zones import put_zone


def place(driver):
    return next((queue["place"] for queue in driver.report().get("queues", [])), None)


@pytest.fixture
def queue(stack, town):
    """The head is 110 s from the kerb, and the second driver is at it."""
    put_zone(stack, town)
    head = stack.driver(shifted(town, 400))
    eventually(lambda: place(head) == 1)
    second = stack.driver(town)
    eventually(lambda: place(second) == 2)
    return head, second


def order(stack, town, ready_in_s):
    merchant = stack.merchant()
    trip = stack.rider().book(town, product="delivery", order={"merchant_id": merchant.id})
    merchant.confirm(trip, ready_in_s)
    merchant.await_status(trip, "searching")
    return trip


@pytest.mark.parametrize("ready_in_s", [0, 100])
def test_the_head_is_called_in_time_for_the_food(stack, town, queue, ready_in_s):
    head, second = queue
    trip = order(stack, town, ready_in_s)
    assert eventually(lambda: offered(stack, trip)) == [head.id]
    head.take(trip)
    assert match_of(stack, trip)["reason"] == "queue" and place(second) == 2


def test_an_order_that_is_not_ready_leaves_the_head_for_the_next_rider(stack, town, queue):
    head, _ = queue
    early = order(stack, town, 250)
    await_round(stack)
    ride = stack.rider().book(town)
    assert eventually(lambda: offered(stack, ride)) == [head.id]
    assert offered(stack, early) == []
