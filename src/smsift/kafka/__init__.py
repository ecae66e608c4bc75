"""What the worker and the jobs share of Kafka."""
