"""Captions and their paraphrases."""
