"""Chat models, embedders and agent CLI profiles."""
