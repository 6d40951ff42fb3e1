"""What a run computes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd
from tqdm import tqdm

from ..tables.posts import Posts


@dataclass(frozen=True)
class Job:
    """Results for posts, from one model with one set of options.

    Attributes:
        compute: Gives a row for each post, with a `status`. It may advance the progress bar.
        fingerprint: Changes with all that changes the results, apart from the posts themselves.
            It is the same on every machine.
        cpus: The cores that one worker on a cluster puts to good use.
        memory: The bytes that one worker needs.
        gpu: Whether a worker should get a GPU, if the cluster has any.
    """

    compute: Callable[[Posts, "tqdm[Any]"], pd.DataFrame]
    fingerprint: str
    cpus: int = 1
    memory: int = 2**29
    gpu: bool = False
