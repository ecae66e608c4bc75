"""From recent verdicts to a sheet of templates for a person to label."""
