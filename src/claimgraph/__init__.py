"""Check claims against documents."""
