"""The audit of a generator on a whole cohort, in which everyone is in turn an outsider."""
