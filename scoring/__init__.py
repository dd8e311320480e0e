"""Runs, metrics, the report and heatmaps. Nothing here imports Beam, spaCy or FAISS."""
