"""How large and how long the benchmarks are."""

from dataclasses import dataclass

PARTS = ("cost", "crowd", "storm", "cities")
SERVERS = ("usual", "nginx", "post", "link", "node")


@dataclass
class Options:
    drivers: int
    seconds: int
    turns: int
    rate: int
    connections: int
    trips: int
    races: int
    racers: int
    buyers: int
    stock: int
    bids: int
    watchers: int
    users: int
    history: int
    fleet: int
    streams: int
    searches: int
    rides: int
    cities: int
    minutes: int
    cars: int
    riders: int
    scenes: int
    phones: int
    phone_rate: int
    links: int
    peak_rate: int
    sync_every: int
    quick: bool
    parts: tuple[str, ...] = PARTS
    servers: tuple[str, ...] = SERVERS
    osrm: str = ""
    osrm_profile: str = ""


# Name, default, default with --quick, most, and meaning.
SIZES = (
    ("drivers", 200000, 2000, 10**7, "drivers who report"),
    ("seconds", 5, 1, 3600, "length of each run"),
    ("turns", 3, 1, 100, "runs of each contender"),
    ("rate", 50000, 1000, 10**7, "reports a second in the open loop"),
    ("connections", 10000, 3000, 60000, "connections in an open loop"),
    ("trips", 4000, 200, 100000, "trips in each turn of transitions"),
    ("races", 200, 10, 1500, "trips in each turn of grab"),
    ("racers", 50, 50, 50, "drivers in each race"),
    ("buyers", 100000, 2000, 10**6, "buyers in each sale"),
    ("stock", 1000, 20, 10**6, "items in the sale that sells out"),
    ("bids", 100000, 2000, 10**6, "bids in each auction"),
    ("watchers", 10000, 100, 40000, "watchers of an auction's stream"),
    ("users", 20, 4, 1000, "virtual users of k6 and JMeter"),
    ("history", 5000000, 20000, 10**8, "finished trips in history"),
    ("fleet", 20000, 400, 10**6, "drivers in city and soak, who each report every 4 s"),
    ("streams", 5000, 200, 40000, "those of the fleet who hold a stream open"),
    ("searches", 100, 10, 10**5, "searches a second in city and soak"),
    ("rides", 30, 5, 2000, "rides a second in city; soak takes half"),
    ("cities", 200, 3, 250, "cities in scaling and phones"),
    ("minutes", 20, 1, 1440, "length of soak; with --quick, each lasts 3 s"),
    ("cars", 10000, 2500, 20000, "cars on the console's map"),
    ("riders", 2000, 200, 50000, "riders in one-spot's crowd, and bookings in not-due"),
    ("scenes", 9, 1, 9, "how many of one-spot's scenes are played"),
    ("phones", 10000, 200, 16000, "phones in the cost part of phones"),
    ("phone_rate", 10000, 400, 10**6, "their reports a second"),
    ("links", 48000, 300, 10**6, "phones in its storm and cities parts"),
    ("peak_rate", 150000, 900, 10**7, "reports a second in its cities part"),
    ("sync_every", 15, 2, 10**6, "a phone's reports on the link for each sync"),
)
# Name, what there is to choose from, and meaning.
CHOICES = (
    ("parts", PARTS, "parts of phones to run"),
    ("servers", SERVERS, "servers that its cost part measures"),
)
