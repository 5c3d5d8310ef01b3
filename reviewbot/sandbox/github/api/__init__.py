"""The REST and GraphQL APIs."""
