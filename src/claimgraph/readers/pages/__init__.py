"""Infers headings, paragraphs and tables from where words stand on a page, in a PDF or a scan."""
