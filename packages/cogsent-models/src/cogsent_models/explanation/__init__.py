"""Work out why a post gets its answer. The views draw it."""
