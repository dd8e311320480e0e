"""The words of an input, read once, with what the screens need to know of every two of them."""
