"""Stacks for the scenarios. Each ends with `flagfall check` and a look at the sanitizers."""
import functools
import os
import socket

import pytest

pytest.register_assert_rewrite("harness")

from harness.cluster import Cluster  # noqa: E402
from harness.providers import FakeStripe, FakeVnpay  # noqa: E402
from harness.rides import cancel_searches  # noqa: E402
from harness.seed import Seed  # noqa: E402
from harness.shop import PAGES  # noqa: E402
from harness.stack import DATA, Stack  # noqa: E402

# Each takes half a minute or more. Started late, one would keep a core waiting at the end.
LONGEST = ("install", "chaos", "pages", "phone_pages", "console", "restarts", "install_prefix",
           "backup", "cluster", "replay", "deploy", "bench", "outages")


def pytest_collection_modifyitems(items):
    """Files that never use the shared stack go before the rest, so that it does not idle."""
    sharing = {item.path for item in items if item.module.__dict__.get("stack") is None
               and "stack" in item.fixturenames}

    def turn(item):
        name = item.path.stem.removeprefix("test_")
        return LONGEST.index(name) if name in LONGEST else len(LONGEST) + (item.path in sharing)

    items.sort(key=turn)


def free_ports():
    """Twenty in a row, below the kernel's own range, and apart from other workers'."""
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:])
    first = int(os.environ.get("FLAGFALL_TEST_PORT", 24000)) + 200 * worker
    for port in range(first, first + 200, 20):
        if not any(is_listening(each) for each in range(port, port + 20)):
            return port
    raise AssertionError(f"no free ports from {first}; set FLAGFALL_TEST_PORT")


def is_listening(port):
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return True
    return False


@functools.cache
def seed_in(folder):
    return Seed(folder / "seed", free_ports())


def run_stack(folders, kind=Stack, **settings):
    state = folders.mktemp("stack")
    seed_in(folders.getbasetemp()).copy_to(state)
    stack = kind(state, free_ports(), **settings)
    try:
        stack.up()
        yield stack
    finally:
        stack.down()


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    """Shared by the tests that harm nothing, each in a town of its own."""
    yield from run_stack(tmp_path_factory, round_ms=100)


@pytest.fixture(scope="module")
def module_stack(request, tmp_path_factory):
    yield from run_stack(tmp_path_factory, **getattr(request.module, "SETTINGS", {}))


@pytest.fixture
def own_stack(module_stack):
    """One file's own, with that file's SETTINGS. Whatever a test stopped is started again."""
    yield module_stack
    module_stack.mend()


@pytest.fixture
def faulty_stack(module_stack):
    """As own_stack, and the copies and searches that a test left are ended too."""
    yield module_stack
    module_stack.restore()


@pytest.fixture(scope="module")
def module_cluster(tmp_path_factory):
    yield from run_stack(tmp_path_factory, Cluster, round_ms=100)


@pytest.fixture
def cluster(module_cluster):
    """One file's own stack from deploy/up --cluster, made whole again after each test."""
    yield module_cluster
    module_cluster.restore()


@pytest.fixture(scope="module")
def fakes():
    with FakeStripe() as stripe, FakeVnpay() as vnpay:
        yield {"stripe": stripe, "vnpay": vnpay}
        stripe.shutdown()
        vnpay.shutdown()


@pytest.fixture(scope="module")
def shop(tmp_path_factory, fakes):
    """One file's own stack, which takes payments through the fakes."""
    for stack in run_stack(tmp_path_factory, **PAGES, **fakes["stripe"].settings(),
                           **fakes["vnpay"].settings()):
        for fake in fakes.values():
            fake.call_back(stack.url())
        yield stack
    logs = "".join(path.read_text() for path in stack.state.glob("*.log"))
    assert not [secret for secret in (FakeStripe.key, FakeStripe.secret, FakeVnpay.secret)
                if secret in logs]


@pytest.fixture
def stripe(fakes):
    yield fakes["stripe"]
    fakes["stripe"].mend()


@pytest.fixture
def vnpay(fakes):
    yield fakes["vnpay"]
    fakes["vnpay"].mend()


@pytest.fixture(autouse=True)
def nothing_left_running(request):
    """On the shared stack, a search that outlived its test would burden every matching round, and
    a copy of a daemon would take over work that later tests expect of the first."""
    names = set(request.fixturenames)
    is_shared = "stack" in names and names.isdisjoint({"own_stack", "faulty_stack"})
    shared = is_shared and request.getfixturevalue("stack")
    yield
    if shared:
        shared.stop_copies()
        cancel_searches(shared)


@pytest.fixture
def town(stack):
    """The centre of a new city with the default settings."""
    return stack.operator.new_town()


@pytest.fixture
def data():
    if not DATA.is_dir():
        pytest.skip(f"the public data is not at {DATA}; set FLAGFALL_DATA")
    return DATA
