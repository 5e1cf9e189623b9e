"""Scans and photographs of text, read by OCR."""
