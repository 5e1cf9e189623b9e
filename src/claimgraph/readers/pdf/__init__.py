"""Takes the words, lines and form fields off the pages of a PDF."""
