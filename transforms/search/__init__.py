"""Embedding and nearest-neighbour search."""
