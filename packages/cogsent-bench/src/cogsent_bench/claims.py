"""The paper's claims, and the rule that judges them by our figures."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from cogsent_bench.experiments import (
    CUE_GROUPS,
    CUES,
    DC2F_MODES,
    IGCR_MODES,
    IMAGE_ONLY,
    NETWORK,
    PAPER_FUSION,
    PLAIN,
    TEXT_ONLY,
)

HOLDS, FAILS, UNSURE, NOT_RUN = "holds", "does not hold", "cannot tell", "not run"
UNEVEN = 0.1
STRATA = "inconsistent > consistent"
RULE = (
    "Each claim says that one model has a higher weighted F1 than another. It **holds** if the "
    "paired bootstrap's 95% interval for the gain lies above zero and the paired t-test over seeds "
    "gives p < 0.05. It **does not hold** if the interval reaches zero or below, and lies wholly "
    "under the gain that the paper reports (a smaller gain may remain), or under zero where the "
    "paper gives no figure. Otherwise, and always with one seed, we **cannot tell**. A claim of "
    "several gains holds if all do, and does not if one does not. There is no correction for the "
    "number of comparisons."
)

Pair = tuple[str, str]


def _pairs(better: Iterable[str], worse: Iterable[str]) -> list[Pair]:
    return [(one, other) for one in better for other in worse]


def _helps(*ablations: str) -> list[Pair]:
    return _pairs([NETWORK], ablations)


GAINS: dict[str, list[Pair]] = {
    "CogSent beats the five fusion baselines (Tables 4, A1)": _pairs(
        [NETWORK, PLAIN], PAPER_FUSION
    ),
    "CogSent beats each model of one side (Table 4)": _helps(*TEXT_ONLY, *IMAGE_ONLY),
    "Text models beat picture models (Table 4)": _pairs(TEXT_ONLY, IMAGE_ONLY),
    "RoBERTa-BA is the best text model (Table 4)": _pairs(["roberta-ba"], ["bert", "roberta"]),
    "DC²F helps (Table 5)": _helps("no-dc2f"),
    "IGCR helps on each side (Table 5)": _helps("no-text-igcr", "no-image-igcr"),
    "The cues help on each side (Table 5)": _helps("no-text-cues", "no-image-cues"),
    "The encoders help on each side (Table 5)": _helps("no-text-tokens", "no-image-tokens"),
    "Both sides help (Table 5)": _helps("no-text", "no-image"),
    "Each of the six cue groups helps (Table 6)": _helps(*CUES),
    "Guidance by the cues is IGCR's best form (Table 7)": _helps(*IGCR_MODES),
    "Adaptive thresholds are DC²F's best form (Figure 5)": _helps(*DC2F_MODES),
}


def key(better: str, worse: str) -> str:
    return f"{better} > {worse}"


def verdict(gain: dict[str, Any] | None) -> str:
    """Apply `RULE` to a gain of the summary."""
    if gain is None:
        return NOT_RUN
    ours = gain["weighted_f1"]
    low, high = ours["interval"]
    if ours["seeds"] < 2:
        return UNSURE
    if low > 0:
        # There is no p when every seed gives the same gain.
        return HOLDS if (ours["p"] or 0) < 0.05 else UNSURE
    return FAILS if high < (gain["paper"] or 0) else UNSURE


def overall(verdicts: list[str]) -> str:
    if len(set(verdicts)) == 1:
        return verdicts[0]
    return FAILS if FAILS in verdicts else UNSURE


def judged(summary: dict[str, Any]) -> list[tuple[str, str, str]]:
    """Each claim with its verdict and a short reason."""
    keys = {claim: [key(*pair) for pair in pairs] for claim, pairs in GAINS.items()}
    keys["DC²F helps more where the sides' labels differ (Table 8)"] = [STRATA]
    rows = []
    for claim, own in keys.items():
        verdicts = [verdict(summary["gains"].get(name)) for name in own]
        counts = [
            f"{v}: {verdicts.count(v)}" for v in (HOLDS, FAILS, UNSURE, NOT_RUN) if v in verdicts
        ]
        rows.append((claim, overall(verdicts), "; ".join(counts) if len(set(verdicts)) > 1 else ""))
    for claim, (name, check) in SIGHTS.items():
        found = [check(own) for own in summary["inspections"].get(name, [])]
        verdicts = [HOLDS if is_true else FAILS for is_true in found]
        agreed = verdicts[0] if len(set(verdicts)) == 1 else UNSURE if verdicts else NOT_RUN
        rows.append((claim, agreed, f"in {sum(found)} of {len(found)} runs" if found else ""))
    return rows


def _affect_groups_are_closest(seen: dict[str, Any]) -> bool:
    across = np.triu(seen["cue_correlations"], 1)
    closest = np.unravel_index(across.argmax(), across.shape)
    return {CUE_GROUPS[n] for n in closest} == {"aff", "lex"}


def _most_heads_favour_text(seen: dict[str, Any]) -> bool:
    return bool(np.mean(np.mean(seen["dc2f"], axis=1)[:, 0] > 0.5) > 0.5)


def _attention_is_uneven(seen: dict[str, Any]) -> bool:
    return min(seen["text"]["unevenness"], seen["image"]["unevenness"]) > UNEVEN


SIGHTS = {
    "`aff` and `lex` are the two most correlated groups (Figure 3)": (
        NETWORK,
        _affect_groups_are_closest,
    ),
    "Most unmasked heads give the text over half their weight (Figure 4)": (
        "dc2f-unmasked",
        _most_heads_favour_text,
    ),
    f"IGCR's attention is over {UNEVEN:.0%} away from even on each side (Figures A1, A2)": (
        NETWORK,
        _attention_is_uneven,
    ),
}
