"""One module for each group of pages. Each lists its own in `pages`."""
