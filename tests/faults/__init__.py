"""The fault suite: seeded faults under load, and a checker of what came out."""
