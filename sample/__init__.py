"""A demonstration input: drawn pictures, and annotations of them in the four official formats."""

from pathlib import Path

ANNOTATIONS = Path(__file__).parent / "annotations"
IMAGES = Path(__file__).parent / "images"
