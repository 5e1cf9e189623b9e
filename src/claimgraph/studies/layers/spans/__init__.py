"""How well each layer tells the kinds of phrase apart."""
