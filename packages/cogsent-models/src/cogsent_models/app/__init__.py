"""All that users touch: the Python functions, the commands, the views, the report, the server."""
