"""Kafka to Kafka: records, policy, the transaction loop, hot swap, and metrics."""
