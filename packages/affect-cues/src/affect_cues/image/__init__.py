"""Reading pictures, and the three groups of picture cues."""
