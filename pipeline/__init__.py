"""The Beam job: options, thin transforms, runners and the sink."""
