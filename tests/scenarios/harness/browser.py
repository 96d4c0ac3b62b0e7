"""The pages in Debian's Chromium, used by their words, as a person would."""
from selenium import webdriver
from selenium.common import exceptions
from suite.chromium import start_chromium

from .waiting import eventually

DESK, PHONE = (1280, 800), (390, 800)
PAGES = {"operator": "console", "rider": "rider", "driver": "driver"}
# The pages redraw themselves, so an element may go between being found and being used.
REDRAWN = (exceptions.StaleElementReferenceException, exceptions.ElementClickInterceptedException,
           exceptions.ElementNotInteractableException)

# The first control with these words, in the open dialog if there is one.
FIND = """
const [selector, words] = arguments;
const all = [...(document.querySelector("dialog[open]") || document).querySelectorAll(selector)];
const name = (each) => each.getAttribute("aria-label") || each.innerText;
return all.find((each) => name(each) === words) || all.find((each) => name(each).includes(words));
"""

# Records each call in `calls` and each WebSocket in `links`, and fails those whose paths
# `localStorage.failing` matches. A call fails by turns with no reply and with a 503. A link goes
# dead for good: nothing passes, and nobody is told.
WATCH_CALLS = """
const realFetch = fetch;
const isFailing = (path) => new RegExp(localStorage.failing || "^$").test(path);
window.calls = [];
window.fetch = async (path, options = {}) => {
    calls.push({path, method: options.method, body: options.body && JSON.parse(options.body)});
    if (!isFailing(path)) return realFetch(path, options);
    if (calls.length % 2) throw new TypeError("Failed to fetch");
    return new Response("", {status: 503});
};
window.links = [];
window.WebSocket = class extends WebSocket {
    constructor(url, protocols) {
        super(isFailing(url) ? `${url}/nowhere` : url, protocols);
        links.push(Object.assign(this, {sent: [], heard: []}));
        this.addEventListener("message", (event) => {
            if (this.isDead()) event.stopImmediatePropagation();
            else this.heard.push(JSON.parse(event.data));
        });
    }
    isDead = () => (this.hasDied ||= isFailing(this.url));
    send(text) {
        this.sent.push(text);
        if (!this.isDead()) super.send(text);
    }
};
"""
# Presses a button, and presses the same spot again as soon as the page has answered with these
# words: the worst moment for an impatient finger.
TAP_TWICE = """
const [button, words, done] = arguments;
button.scrollIntoView({block: "center"});
const {x, y, width, height} = button.getBoundingClientRect();
const tap = () => document.elementFromPoint(x + width / 2, y + height / 2).click();
new MutationObserver((_, observer) => {
    if (!document.body.innerText.includes(words)) return;
    observer.disconnect();
    setTimeout(() => done(tap()));
}).observe(document.body, {childList: true, subtree: true});
tap();
"""
READY = "button:not([aria-busy], .resting)"


class Browser:
    def __init__(self):
        self.chromium = start_chromium("--force-prefers-reduced-motion")
        self.first = self.chromium.current_window_handle

    def open(self, url, size=DESK, at=None, script=""):
        """`at` is where the device is, and `script` runs before the page's own."""
        self.chromium.switch_to.new_window("window")
        page = Page(self.chromium, self.chromium.current_window_handle)
        page.resize(size)
        if at:
            page.move_to(at)
        self.chromium.execute_cdp_cmd("Page.addScriptToEvaluateOnNewDocument",
                                      {"source": f"{{{WATCH_CALLS}}}{{{script}}}"})
        self.chromium.get(url)
        return page

    def sign_in(self, person, size=DESK, at=None, script=""):
        url = f"{person.url}/{PAGES[person.role]}/#token={person.token}"
        return self.open(url, size, at, script)

    def faults(self):
        """Scripts' errors and breaches of the content security policy, since the last look."""
        return [entry["message"] for entry in self.chromium.get_log("browser")
                if entry["source"] != "network"]

    def close_pages(self):
        for window in set(self.chromium.window_handles) - {self.first}:
            self.chromium.switch_to.window(window)
            self.chromium.execute_script("if (origin !== 'null') localStorage.clear()")
            self.chromium.close()
        self.chromium.switch_to.window(self.first)


class Page:
    def __init__(self, chromium, window):
        self.chromium, self.window = chromium, window

    @property
    def front(self):
        if self.chromium.current_window_handle != self.window:
            self.chromium.switch_to.window(self.window)
        return self.chromium

    def run(self, script, *arguments):
        return self.front.execute_script(script, *arguments)

    def resize(self, size):
        self.front.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False})

    def move_to(self, point):
        self.front.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["geolocation"]})
        self.front.execute_cdp_cmd("Emulation.setGeolocationOverride", {
            "latitude": point["lat"], "longitude": point["lon"], "accuracy": 5})

    def leave(self):
        """As good as closing the tab: what it kept for its own life goes."""
        self.run("sessionStorage.clear()")
        self.front.get("about:blank")

    def fail_calls(self, pattern):
        """For every page of this browser, until it is given None."""
        self.run("localStorage.failing = arguments[0] || ''", pattern)

    def posted(self, ending):
        """The bodies of the POSTs that the page has tried, to paths that end so."""
        return [call.get("body") for call in self.run("return calls")
                if call.get("method") == "POST" and call["path"].endswith(ending)]

    @property
    def buttons(self):
        return self.run("return [...document.querySelectorAll('button')].map((b) => b.innerText)")

    @property
    def text(self):
        return self.run("return document.body.innerText")

    def until(self, probe):
        try:
            return eventually(probe, 25)
        except AssertionError as error:
            raise AssertionError(f"{error}; the page says:\n{self.text}") from None

    def see(self, *texts):
        self.until(lambda: all(text in self.text for text in texts))

    def use(self, selector, words, action):
        def attempt():
            try:
                element = self.run(FIND, selector, words)
                return element and [action(element)]
            except REDRAWN:
                return False
        self.until(attempt)

    def press(self, *labels):
        for label in labels:
            self.use(f"{READY}, a, summary", label, lambda each: each.click())

    def tap_twice(self, label, words):
        self.use(READY, label, lambda each: self.front.execute_async_script(TAP_TWICE, each, words))

    def enter(self, label, value):
        """Types into a field, or chooses from a list."""
        def type_in(element):
            control = element.find_element("css selector", "input, select")
            if control.get_attribute("type") in ("text", "number"):
                control.clear()
            control.send_keys(value)
        self.use("label", label, type_in)

    def submit(self, label, values=()):
        """Fills in the dialog that is opening, and waits for it to close."""
        dialog = self.until(lambda: self.run("return document.querySelector('dialog[open]')"))
        for field, value in dict(values).items():
            self.enter(field, value)
        self.press(label)
        self.until(lambda: dialog not in self.run(
            "return [...document.querySelectorAll('dialog')]"))

    def tap_map(self, right=0, down=0):
        """In pixels from its middle."""
        chart = self.until(lambda: self.run("return document.querySelector('.chart.picking')"))
        actions = webdriver.ActionChains(self.front, duration=0)
        actions.move_to_element_with_offset(chart, right, down).click().perform()

    def keys(self, *keys):
        webdriver.ActionChains(self.front).send_keys(*keys).perform()
