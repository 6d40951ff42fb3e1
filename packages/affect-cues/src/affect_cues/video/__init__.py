"""Clips: their frames and sound, the speaker, and the cues of the face and the voice."""
