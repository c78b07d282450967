"""Gymnasium environments that are solved by ear, and the maps that they generate."""
