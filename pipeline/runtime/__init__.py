"""This machine's cores, for the in-process runner."""
