"""The editor's desk: reviews that last, from the first check to the sign-off."""
