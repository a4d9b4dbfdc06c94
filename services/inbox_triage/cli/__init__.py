"""The inbox-triage program."""
