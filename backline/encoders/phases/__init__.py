"""The phase classifier: its layers, its training and its use."""
