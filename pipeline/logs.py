"""Beam's log lines stay out of a normal run."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def quiet_beam() -> Iterator[None]:
    """Keep Beam from printing, or from setting up logging, in a program that has set up none."""
    handler = logging.NullHandler()
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
