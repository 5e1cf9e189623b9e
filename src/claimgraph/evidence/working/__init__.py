"""Facts that follow from the gathered figures. The claim's words choose the operands, and its result never does."""
