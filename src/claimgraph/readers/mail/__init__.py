"""E-mails, with each part of a thread under its own sender."""
