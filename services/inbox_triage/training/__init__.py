"""Objectives, export and calibration (the train extra)."""
