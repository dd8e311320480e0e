"""Other programs' layouts, in and out."""

from .exporting import export
from .importing import import_corpus

__all__ = ["export", "import_corpus"]
