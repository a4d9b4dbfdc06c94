"""Sort patient-portal messages by medical urgency."""
