import re
import subprocess
import sys

import pytest
from conftest import ROOT, Server

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "clients/python/README.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("number", range(max(1, len(EXAMPLES))))
def test_example(server: Server, number: int) -> None:
    assert "127.0.0.1:7379" in EXAMPLES[number]
    program = EXAMPLES[number].replace("127.0.0.1:7379", server.address)
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
