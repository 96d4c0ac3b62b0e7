"""A ride that has been under way for a while, so that its fixes can have any times."""
from .people import TARIFF, shifted
from .rides import let_pass, ride_in, unix_time
from .waiting import eventually


def metered_town(stack, **tariff):
    return stack.operator.new_town({"tariff": {**TARIFF, "pricing": "metered", **tariff}})


class Ride:
    """Booked for 3 km due north. Its fixes are dated in seconds from its start."""

    def __init__(self, stack, town=None, lasted_s=86400, driver=None):
        self.town = town or stack.operator.new_town()
        if driver:
            driver.at = None  # so that its steps send no fix of their own
        self.rider, self.driver, self.trip = ride_in(stack, self.town, "in_progress", driver)
        self.path = f"/v1/trips/{self.trip['id']}/trail"
        # The trip's time is cut to whole milliseconds, and the first fix must not be before it.
        self.began = unix_time(self.trip["updated_at"]) + 0.002 - lasted_s
        let_pass(stack, self.trip, lasted_s)

    def fix(self, at_s, north_m, east_m=0, **extras):
        return {**shifted(self.town, north_m, east_m), "at": self.began + at_s, **extras}

    def drive(self, from_s, to_s):
        return [self.fix(at_s, 10 * at_s) for at_s in range(from_s, to_s + 1, 10)]

    def send(self, fixes, driver=None):
        for first in range(0, len(fixes), 100):
            (driver or self.driver).post("/v1/locations", fixes[first:first + 100]).expect(200)

    def trail(self):
        return self.rider.get(self.path).expect(200)

    def distance_m(self):
        return self.trail()["properties"]["distance_m"]

    def complete(self):
        return self.driver.act(self.trip, "complete").expect(200)

    def receipt(self):
        return self.rider.get(f"/v1/trips/{self.trip['id']}/receipt")

    def await_receipt(self):
        return eventually(lambda: (reply := self.receipt()).status == 200 and reply.json, 45)
