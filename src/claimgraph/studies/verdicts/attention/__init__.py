"""KGAT's attention, studied on heads that are trained anew on a verifier's encoder."""
