"""gRPC and HTTP/JSON in front of the use cases."""
