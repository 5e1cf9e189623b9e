"""Files in, documents out: `folders` finds the files, and `formats` gives each to the reader of its format."""
