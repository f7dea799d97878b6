"""The HTTP side of the service: who may come in, and the routes for the user, the dashboard and agents."""
