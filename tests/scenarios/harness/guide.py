"""The examples in docs/api-guide.md, for tests to run."""
import re

from .contract import ROOT


def example(language):
    """The guide's only block of code in that language."""
    guide = (ROOT / "docs/api-guide.md").read_text()
    code, = re.findall(f"^```{language}\n(.*?)^```", guide, re.MULTILINE | re.DOTALL)
    return code
