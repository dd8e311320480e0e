"""Readers: annotation files in, `FACTS` tables out."""
