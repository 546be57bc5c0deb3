"""The network's inputs."""
