"""A driver with a ride in progress and a second rider, matched as dispatch-svc would."""
from .people import shifted
from .rides import ask_trip_svc, ride_in
from .waiting import eventually

ETA_S = 400


def propose(stack, *proposals):
    return ask_trip_svc(stack, "offers", proposals=list(proposals)).expect(200)


def next_proposal(driver, trip, pickup_index=1, dropoff_index=2):
    placing = {"stops_version": driver.state()["stops_version"], "pickup_index": pickup_index,
               "dropoff_index": dropoff_index}
    match = {"reason": "next_trip", "pickup_eta_s": ETA_S, "nearest_eta_s": ETA_S, "candidates": 1,
             "travel": "estimate"}
    return {"trip_id": trip["id"],
            "drivers": [{"id": driver.id, "distance_m": 100, "match": match, "placing": placing}]}


def offer_next(stack, driver, trip):
    """Proposes until the offer is made, since a proposal passes over any row that is locked."""
    def made():
        propose(stack, next_proposal(driver, trip))
        return [offer for offer in driver.state()["offers"] if offer["trip_id"] == trip["id"]]

    return eventually(made)[0]


class NextTrip:
    """The driver has no position unless a test gives one, so dispatch-svc does not interfere."""

    def __init__(self, stack, town):
        self.stack, self.town = stack, town
        self.first_rider, self.driver, self.first = ride_in(stack, town, "in_progress")
        self.rider = stack.rider()
        self.trip = self.rider.book(shifted(town, 3200))
        self.offer = offer_next(stack, self.driver, self.trip)

    def answer(self):
        return self.driver.answer(self.offer)

    def accept(self):
        self.trip = self.answer().expect(200)
        return self

    def complete_first(self):
        return self.driver.act(self.first, "complete")

    def cancel_first(self):
        return self.stack.operator.act(self.first, "cancel")

    def review(self, **verdict):
        propose(self.stack, {"trip_id": self.trip["id"], "version": self.trip["version"],
                             "arrival_s": 900, "give_up": False, **verdict})

    def shown(self):
        return self.rider.trip(self.trip)
