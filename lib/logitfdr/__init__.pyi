from .checks import NoSolutionError as NoSolutionError
from .model import Model as Model
from .model import Signal as Signal
