"""Results and explanations, drawn for people to read."""
