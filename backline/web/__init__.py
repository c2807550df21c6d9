"""The local page of `backline serve`."""
