"""The networks that turn cues and encoder tokens into classes. Importing one registers it."""

from cogsent_models.networks import cogsent

__all__ = ["cogsent"]
