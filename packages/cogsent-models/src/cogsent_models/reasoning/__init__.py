"""CEREBRAL's symbolic half: the rules, their solver and its proofs. Nothing here imports torch."""
