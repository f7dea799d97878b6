"""What lives on disk: takes, audio, the cache, jobs and deliveries."""
