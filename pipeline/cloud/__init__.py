"""Clusters and object stores."""
