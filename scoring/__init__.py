"""Everything that reads a finished corpus. Nothing here imports Beam, spaCy or FAISS."""
