"""Looking into geo-svc: where it has a driver, and what it keeps in Redis."""
import math
import re
import time
import uuid

from .people import METRES_PER_DEGREE, box, city_body


def distance_m(one, other):
    """By the chord, so that it shares no formula with geo-svc."""
    def vector(point):
        lat, lon = math.radians(point["lat"]), math.radians(point["lon"])
        return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)
    angle = 2 * math.asin(math.dist(vector(one), vector(other)) / 2)
    return math.degrees(angle) * METRES_PER_DEGREE


def point_of(found):
    return {"lat": found["lat"], "lon": found["lon"]}


def now_ms():
    return int(time.time() * 1000)


def sightings(stack, driver, around):
    """Each position at which a search of the widest radius finds the driver."""
    everybody = stack.operator.nearby(around, radius_m=50000, limit=500)
    return [point_of(found) for found in everybody if found["id"] == driver.id]


def driver_keys(stack):
    """The areas' keys, less those of the cities' outlooks."""
    keys = [key.decode() for key in stack.redis().keys("geo:{*")]
    return [key for key in keys if not re.search("}:(outlook|drawn)", key)]


def inspect(store, key, *driver_id):
    """The module's own account of an area, or of one driver in it."""
    words = store.execute_command("FLAGFALL.INSPECT", key, *driver_id)
    return {name.decode(): number for name, number in zip(words[::2], words[1::2])}


def area_key(area):
    return f"geo:{{{area}}}:buckets"


def traces(stack, driver):
    """What the areas hold of the driver: a "record" in each, and any "bucket" or "work"."""
    store, found = stack.redis(), []
    for held in filter(None, (inspect(store, key, driver.id) for key in driver_keys(stack))):
        found += ["record"] + ["bucket"] * (held["bucket_drivers"] > 0)
        found += ["work"] * (held["work_bytes"] > 0)
    return sorted(found)


def module_count(stack, name):
    """How many "searches" the module has done, or how many "drivers_read" those took."""
    return stack.redis().info("flagfall")[f"flagfall_{name}"]


def add_city(stack, boundary, name=None):
    name = name or f"city-{uuid.uuid4().hex[:12]}"
    stack.operator.put(f"/v1/cities/{name}", city_body(boundary)).expect(201)
    return name


def add_neighbour(stack, town):
    """Adds a city along the town's east side. Returns the middle of their border."""
    lat, lon = town["lat"], town["lon"]
    add_city(stack, box(lat - 0.1, lon + 0.1, lat + 0.1, lon + 0.3))
    return {"lat": lat, "lon": lon + 0.1}


def city_at(person, point):
    return person.get("/v1/places", **point).expect(200)["city"]
