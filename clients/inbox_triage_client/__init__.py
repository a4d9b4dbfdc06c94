"""A typed client for inbox-triage."""
