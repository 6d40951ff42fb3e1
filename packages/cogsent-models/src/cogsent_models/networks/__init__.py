"""The networks that turn cues and encoder tokens into classes. Importing one registers it."""

from . import baselines, cerebral, cogsent

__all__ = ["baselines", "cerebral", "cogsent"]
