"""The console's map in Chromium with 10,000 moving cars: its frame rate, idle and panning."""

import contextlib
import importlib.util
import math
import pathlib
import shutil
import subprocess
from dataclasses import dataclass
from typing import Any, Iterator, Optional

from .chromium import start_chromium
from .crowd import Crowd, add_city
from .options import Options
from .results import Percentiles, Result
from .target import Target, flags_of, private_only, progress, wait_for

CARS_SHOWN = "import('/console/fleet.js').then(({ fleet }) => arguments[0](fleet.drivers.length))"
REPORT_EVERY_S = 4


@dataclass
class Spell:
    """What frames.js saw."""

    gaps_ms: list[float]
    painted: int
    changed: bool
    panned: bool

    @property
    def rate(self) -> float:
        return 1000 * len(self.gaps_ms) / sum(self.gaps_ms)

    @property
    def percentiles(self) -> Percentiles:
        gaps = sorted(self.gaps_ms)
        return {str(p): gaps[math.ceil(len(gaps) * p / 100) - 1] for p in (50, 75, 90, 95, 99, 100)}


def obstacle(url: Optional[str]) -> str:
    if shutil.which("chromedriver") and importlib.util.find_spec("selenium"):
        return private_only(url)
    return "it needs Chromium and Selenium: deploy/packages browser"


@contextlib.contextmanager
def moving(crowd: Crowd) -> Iterator[None]:
    crowd.report_all()
    pace = {"rate": crowd.drivers // REPORT_EVERY_S or 1, "seconds": 3600, "connections": 16}
    flags = flags_of(url=crowd.url, workload="reports", first=crowd.reports, **crowd.shape, **pace)
    command = [str(crowd.target.programs / "load"), *flags]
    with subprocess.Popen(command, env=crowd.target.env, stdout=subprocess.DEVNULL) as generator:
        try:
            yield
        finally:
            generator.terminate()


def sample(browser: Any, seconds: float, pans: bool = False) -> Spell:
    script = pathlib.Path(__file__).with_name("frames.js").read_text()
    return Spell(**browser.execute_async_script(script, seconds, pans))


def watch(browser: Any, options: Options) -> dict[str, list[Spell]]:
    spells: dict[str, list[Spell]] = {"Idle": [], "Panning": []}
    for turn in range(1, options.turns + 1):
        for name, each in spells.items():
            each.append(sample(browser, options.seconds, pans=name == "Panning"))
            progress(f"Turn {turn}, {name.lower()}: {each[-1].rate:.0f} frames a second")
    return spells


def run(target: Target, options: Options, result: Result) -> None:
    add_city(target)
    crowd = Crowd(target, target.url("geo"), options.cars)
    with moving(crowd), start_chromium("--window-size=1280,940") as browser:
        browser.set_script_timeout(3700)
        progress(f"Opening the console on {options.cars:,} cars")
        browser.get(f"{target.url()}/console/#token={target.token}")
        wait_for("the cars", lambda: browser.execute_async_script(CARS_SHOWN) == options.cars)
        # They glide from their second reading on.
        wait_for("the cars to move", lambda: sample(browser, 0.2).changed)
        spells = watch(browser, options)
        shown = browser.execute_async_script(CARS_SHOWN)

    for name, each in spells.items():
        result.add(f"{name}: frames", (spell.rate for spell in each), "/s")
        result.add_percentile("  p99 gap between them", (spell.percentiles for spell in each), "99")
    gaps = {name: [spell.percentiles for spell in each] for name, each in spells.items()}
    result.plot_latency(f"Gaps between frames, with {options.cars:,} cars", **gaps)
    idle, panning = spells.values()
    drawn = all(spell.painted >= options.cars and spell.changed for spell in idle + panning)
    result.judge("Every car was in view", shown == options.cars)
    result.judge("The cars were drawn, and moved", drawn)
    result.judge("Dragging panned the map", all(spell.panned for spell in panning))
