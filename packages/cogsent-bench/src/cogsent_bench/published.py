"""The figures of the CogSent paper's Tables 4 to 8."""

from pathlib import Path

import pandas as pd

TITLES = {
    "mvsa-single": "MVSA-Single",
    "mvsa-multiple": "MVSA-Multiple",
    "tumemo": "TumEmo",
    "hfm": "HFM",
}


def published(dataset: str) -> dict[str, dict[str, float]]:
    """Each row's figures as shares. The paper calls its F1 "macro", but on these classes only
    weighted F1 comes so near to accuracy."""
    table = pd.read_csv(Path(__file__).with_suffix(".csv"))
    return {
        row.row: {"accuracy": row.accuracy / 100, "weighted_f1": row.f1 / 100}
        for row in table[table["dataset"] == dataset].itertuples()
    }
