"""The networks that turn cues and encoder tokens into classes."""
