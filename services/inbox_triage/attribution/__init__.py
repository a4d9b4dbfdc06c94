"""Which sentences and chart facts drove a rank."""
