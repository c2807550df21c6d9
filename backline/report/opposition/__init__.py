"""The opposition report: what it holds, and its HTML and Markdown."""
