"""A demonstration input in the four official formats, with its pictures."""
