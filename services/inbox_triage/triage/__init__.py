"""The SortInbox use case: win rate, aging and overrides."""
