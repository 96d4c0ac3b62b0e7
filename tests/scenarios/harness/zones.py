"""Zones, drawn round a point."""
from .people import box, shifted


def square(centre, half_m=500):
    low, high = shifted(centre, -half_m, -half_m), shifted(centre, half_m, half_m)
    return box(low["lat"], low["lon"], high["lat"], high["lon"])


def city_at(stack, point):
    return stack.operator.get("/v1/places", **point).expect(200)["city"]


def put_zone(stack, centre, zone="airport", kind="airport", **terms):
    path = f"/v1/cities/{city_at(stack, centre)}/zones/{zone}"
    body = {"name": zone.title(), "kind": kind, "boundary": square(centre), **terms}
    assert stack.operator.put(path, body).status in (200, 201)
    return path
