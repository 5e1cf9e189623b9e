"""What the readers of office files and books share: zipped XML, styled runs, charts and number formats."""
