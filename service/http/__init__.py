"""The HTTP side of the service: who may come in, and the routes for the user and for agents."""
