"""The cues of a text: emotion probabilities (aff), word lists (lex) and style (sty)."""
