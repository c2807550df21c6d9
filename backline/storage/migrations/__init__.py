"""Schema changes. Revision 0002 is the file `versions/r0002_<what>.py`."""
