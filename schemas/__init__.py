"""What the stages agree on: the taxonomy, table layouts, the manifest and errors."""
