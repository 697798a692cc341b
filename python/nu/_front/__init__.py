"""Translates Python functions to MLIR. `entry.translate` is the way in."""
