from .columns import Cue as Cue
from .errors import InputError as InputError
from .sources import Sources as Sources
