"""What is done to a finished corpus. Nothing here imports Beam."""
