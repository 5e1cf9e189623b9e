"""An encoder's layers in int8, written in C. Installing compiles them where it can; torch stands in elsewhere."""
