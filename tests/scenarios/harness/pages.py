"""The fixtures that the pages' tests share: a browser, and a stack with one small city."""
import pytest

from .browser import PHONE, Browser
from .people import TARIFF, box, city_body, shifted
from .waiting import eventually

TOWN = {"lat": 10, "lon": 20}
BORDER = box(9.98, 19.98, 10.02, 20.02)


@pytest.fixture(scope="module")
def chromium():
    browser = Browser()
    yield browser
    browser.chromium.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    faults = chromium.faults()
    chromium.close_pages()
    assert faults == []


@pytest.fixture
def page_stack(own_stack):
    """With one city, and no driver left over from another test."""
    put_town(own_stack)
    yield own_stack
    for driver in own_stack.operator.nearby_ids(TOWN, radius_m=10000):
        cab = own_stack.driver(name=driver)
        # A suspension that has just been lifted still holds for a moment.
        eventually(lambda: cab.put("/v1/drivers/me", {"online": False}).status == 200)


def put_town(stack, name="Testville", tariff=(), **dispatch):
    """A PUT keeps what it leaves out, so the last test's settings are put back first."""
    stack.operator.put("/v1/cities/a-town", {
        "dispatch": None, "class_tariffs": [],
        "tariff": {"pricing": None, "cancellation_fee": None}})
    body = {**city_body(BORDER, **dispatch), "name": name, "tariff": {**TARIFF, **dict(tariff)}}
    reply = stack.operator.put("/v1/cities/a-town", body)
    assert reply.status in (200, 201), reply


def on_duty(browser, driver, at=shifted(TOWN, east_m=200)):
    page = browser.sign_in(driver, PHONE, at)
    page.press("Go online")
    page.see("You are online")
    return page


def choose_ride(page):
    page.see("Where from?")
    page.tap_map()
    page.tap_map(60, -80)
    page.see("Taxi", "Shared")
    page.press("Taxi")
