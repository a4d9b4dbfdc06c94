"""Model input, comparators, runtimes, cache and red flags."""
