"""Clinical knowledge, kept as data that a nurse can review."""
