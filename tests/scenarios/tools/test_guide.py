"""The API guide's example of the link runs as it is printed."""
import json
import subprocess
import sys

from harness.guide import example


def test_the_python_example_reports_a_fix_and_hears_the_answer(stack):
    driver = stack.driver()
    with subprocess.Popen([sys.executable, "-c", example("python")], stdout=subprocess.PIPE,
                          env={**stack.environment(), "driver": driver.token}) as app:
        try:
            answer = next(each for each in map(json.loads, app.stdout) if "message" in each)
        finally:
            app.terminate()
    assert answer == {"message": 2, "accepted": 0, "dropped": [], "offers": [], "trips": []}
    assert driver.id in stack.operator.nearby_ids({"lat": 40.7505, "lon": -73.9934})
