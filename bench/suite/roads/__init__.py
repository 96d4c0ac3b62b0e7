"""A city's street map: import, routes and tables against OSRM, learned speeds, and a large map."""

from ..options import Options
from ..results import Result
from ..target import Target, private_only
from . import accuracy, addresses, dispatching, large_map, porto
from .maps import OSM

obstacle = private_only
STACK_SETTINGS = {"FLAGFALL_FRESH_S": "600"}


def run(target: Target, options: Options, result: Result) -> None:
    """Porto comes first, so that the daemons' memory is that of its map alone."""
    if OSM.is_dir():
        for part in (porto, dispatching, addresses, accuracy):
            part.run(target, options, result)
    else:
        result.notes.append(f"The real maps and trips are left out: there is no {OSM}.")
    large_map.run(target, options, result)
