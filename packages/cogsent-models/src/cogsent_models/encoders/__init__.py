"""System II: the pretrained encoders of texts and pictures."""
