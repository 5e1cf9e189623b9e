"""When attention over the nodes of a graph helps (Knyazev, Taylor and Amer 2019)."""
