"""The layers of CogSent, for any PyTorch model."""

from cogsent_layers.cue_tokens import CueTokens
from cogsent_layers.dc2f import DC2F, DC2FDetails, DC2FMode, HeadState, anneal
from cogsent_layers.emotion_lstm import EmotionLSTM
from cogsent_layers.hourglass import Hourglass, Sentics
from cogsent_layers.igcr import IGCR, IGCRDetails, IGCRMode
from cogsent_layers.motion import MotionGuidance
from cogsent_layers.purification import TextPurification
from cogsent_layers.rotary import RotaryCrossAttention
from cogsent_layers.symbols import Facts, Predicates, SymbolicBridge
from cogsent_layers.turns import EpisodicMemory, TemporalGraph
from cogsent_layers.wavelets import FrequencyDecoupling, Wavelet

__all__ = [
    "DC2F",
    "IGCR",
    "CueTokens",
    "DC2FDetails",
    "DC2FMode",
    "EmotionLSTM",
    "EpisodicMemory",
    "Facts",
    "FrequencyDecoupling",
    "HeadState",
    "Hourglass",
    "IGCRDetails",
    "IGCRMode",
    "MotionGuidance",
    "Predicates",
    "RotaryCrossAttention",
    "Sentics",
    "SymbolicBridge",
    "TemporalGraph",
    "TextPurification",
    "Wavelet",
    "anneal",
]
