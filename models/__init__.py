"""All that runs a network: scorers, plug-ins, the word and picture encoders, and kernels."""
