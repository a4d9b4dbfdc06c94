"""Metrics, baselines and reports (the eval extra)."""
