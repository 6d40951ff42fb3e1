"""The layers of CogSent, for any PyTorch model."""

from cogsent_layers.cue_tokens import CueTokens
from cogsent_layers.dc2f import DC2F, DC2FDetails, DC2FMode, HeadState, anneal
from cogsent_layers.emotion_lstm import EmotionLSTM
from cogsent_layers.igcr import IGCR, IGCRDetails, IGCRMode

__all__ = [
    "DC2F",
    "IGCR",
    "CueTokens",
    "DC2FDetails",
    "DC2FMode",
    "EmotionLSTM",
    "HeadState",
    "IGCRDetails",
    "IGCRMode",
    "anneal",
]
