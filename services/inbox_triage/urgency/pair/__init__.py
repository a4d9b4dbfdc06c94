"""Language models that compare two messages at a time."""
