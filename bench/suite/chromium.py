"""Starts Debian's Chromium, headless and calling no other host. The pages' tests use it too."""

import os
import shutil
from typing import Any

# The features are the browser's own toolbar, which it would draw for each window though unseen.
FLAGS = """--headless --disable-gpu --disable-dev-shm-usage --no-first-run --lang=en-US
    --disable-background-networking --disable-component-update --disable-sync --disable-quic
    --no-proxy-server
    --disable-features=InitialWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup"""


def start_chromium(*flags: str) -> Any:
    # Only one benchmark needs Selenium.
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service

    options: Any = webdriver.ChromeOptions()
    options.binary_location = str(shutil.which("chromium"))
    for flag in [*FLAGS.split(), *flags] + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return webdriver.Chrome(service=Service(str(shutil.which("chromedriver"))), options=options)
