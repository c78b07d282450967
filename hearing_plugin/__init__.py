"""Hearing for ViZDoom."""
