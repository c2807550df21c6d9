"""Pure football: possessions, episodes, facts and distances."""
