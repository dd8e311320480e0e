"""How a long task tells the launcher how far it is."""

from collections.abc import Callable
from contextvars import ContextVar

Listener = Callable[[float], None]

# Hears of each picture that is done, as a share of the running task. A cluster's worker has no listener.
LISTENER: ContextVar[Listener] = ContextVar("listener", default=lambda share: None)
