"""What checking a text adds to verifying its claims: parts, exact figures and quotations, and differences."""
