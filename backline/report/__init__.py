"""Pages, pictures and playlists."""
