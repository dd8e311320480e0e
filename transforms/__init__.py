"""Plain functions on Arrow tables. Nothing here imports Beam."""
