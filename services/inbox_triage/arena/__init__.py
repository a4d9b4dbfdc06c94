"""Battles, votes, ratings and safety reviews."""
