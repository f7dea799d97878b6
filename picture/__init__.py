"""Movies and guide tracks: decode, fingerprint, match, spot and mux."""
