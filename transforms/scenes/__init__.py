"""Photos as instances, and what the data says of them as a whole."""
