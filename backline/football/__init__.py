"""The frozen types and vocabulary that every other part shares."""
