"""Plain values and small tools that know no model and no file format."""
