"""Plain records and the plain-file reader. Imports no sibling."""
