"""What each layer of an encoder knows, after Jawahar, Sagot and Seddah (2019)."""
