"""The columns that a model with a place in the Hourglass adds to the results."""

DIMENSIONS = ("introspection", "temper", "attitude", "sensitivity")
EMOTION, POLARITY, PROOF = "emotion", "polarity", "proof"
COLUMNS = (EMOTION, *DIMENSIONS, POLARITY, PROOF)


def signed(value: float) -> str:
    return f"{value:+z.1f}".replace("-", "−").replace("+0.0", "0.0")
