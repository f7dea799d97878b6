"""The optional text-to-audio model."""
