"""The zip in which a sheet, a reel, a show or a whole home travels."""
