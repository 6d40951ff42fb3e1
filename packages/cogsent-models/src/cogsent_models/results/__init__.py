"""From probabilities to the results table and to metrics. Nothing here imports torch."""
