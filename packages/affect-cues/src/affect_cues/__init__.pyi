from .columns import Cue as Cue
from .errors import InputError as InputError
from .sources import Sources as Sources
from .text.clean import clean_text as clean_text
