"""The peak memory of a run over pictures just under the limit.

python -m benchmarks.speed.huge_pictures
"""

import resource
import subprocess
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.shared.record import write_result

with tempfile.TemporaryDirectory() as scratch:
    for colour in ("red", "green", "blue", "white"):
        Image.new("RGBA", (11_900, 10_000), colour).save(Path(scratch, f"{colour}.png"))
    run = subprocess.run(["affect-cues", "extract", scratch], capture_output=True, check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
body = f"""\
`affect-cues extract` read {run.stdout.count(b",ok")} of 4 PNG files of 119 megapixels with
transparency, and took at most {peak:.1f} GB."""
write_result(
    "huge_pictures", "Huge pictures", "python -m benchmarks.speed.huge_pictures", body, ["pillow"]
)
