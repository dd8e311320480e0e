"""Choose the replacements, and the rows that a corpus keeps."""
