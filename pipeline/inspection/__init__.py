"""The picture step: each picture is read and decoded once, for the encoder and for the label checks."""
