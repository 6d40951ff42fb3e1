from .mvsa import Mvsa as Mvsa
from .mvsa import post_label as post_label
from .mvsa import read_mvsa_single as read_mvsa_single
from .splits import Split as Split
from .splits import folds as folds
from .splits import random_split as random_split
from .splits import read_split as read_split
