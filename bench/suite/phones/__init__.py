"""Phones that each hold a TLS connection: a report's cost, a crowd, a storm, and many cities."""

from ..options import Options
from ..results import Result
from ..target import Target, private_only, progress
from . import cities, cost, crowd, storm
from .rig import Rig

obstacle = private_only
PARTS = {"cost": cost.run, "crowd": crowd.run, "storm": storm.run, "cities": cities.run}


def run(target: Target, options: Options, result: Result) -> None:
    rig = Rig(target, options, result)
    for part in options.parts:
        progress(f"The {part} part")
        PARTS[part](rig)
