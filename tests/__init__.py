"""A package, so that test folders can import each other's helpers."""
