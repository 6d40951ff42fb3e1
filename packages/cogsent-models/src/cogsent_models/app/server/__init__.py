"""`cogsent serve`: an HTTP API, and a page to try the model on."""
