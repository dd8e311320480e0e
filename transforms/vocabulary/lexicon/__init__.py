"""What is known of words before any data is read: WordNet, spaCy and small model-labelled lists."""
