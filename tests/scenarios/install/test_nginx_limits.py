"""What flagfall setup makes of nginx's own file. test_install.py sees it on a real server."""
import re
import subprocess

import pytest

from harness.contract import ROOT

DEBIANS = "worker_processes auto;\nevents {\n\tworker_connections 768;\n\t# multi_accept on;\n}\n"


@pytest.mark.parametrize("text, files_max, connections, files", [
    (DEBIANS, 524288, 30000, 60000), (DEBIANS, 20000, 10000, 20000),
    (DEBIANS, 1024, 768, 1024),
    ("events {}\n", 524288, 30000, 60000),
    ("worker_rlimit_nofile 2048;\nevents { worker_connections 1024; }\n", 524288, 30000, 60000),
    ("events {\n# worker_connections 99999;\nworker_connections 12000;\n}\n", 524288, 12000, 24000),
    ("worker_rlimit_nofile 500000;\nevents { worker_connections 90000; }\n", 524288, 90000, 500000),
], ids=range(7))
def test_limits_are_raised_once_and_never_lowered(tmp_path, text, files_max, connections, files):
    conf = tmp_path / "nginx.conf"
    conf.write_text(text)
    for _ in range(2):
        subprocess.run(["bash", "-euc", '. "$0"; nginx_limits_raise "$@"',
                        ROOT / "deploy/system/nginx_limits.sh", conf, str(files_max)], check=True)
        live = re.sub("#.*", "", conf.read_text())
        assert re.findall(r"worker_connections (\d+);", live) == [str(connections)]
        assert re.findall(r"worker_rlimit_nofile (\d+);", live) == [str(files)]
