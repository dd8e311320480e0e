"""Python's garbage collector, in the processes that vlfoil owns."""

import gc


def collect_garbage_rarely() -> None:
    """Libraries and rows make millions of lasting objects. Searching them for cycles costs seconds."""
    gc.set_threshold(200_000, 20, 100)
