"""Corpora and pictures on disk, and the one safe way to replace files."""
