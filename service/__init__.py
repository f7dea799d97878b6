"""The background service: tool handlers, the job queue, the HTTP API and the Prefect server child."""
