"""The data sets, each read from its official layout."""
