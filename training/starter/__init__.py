"""The bundled starter model: its model-written templates and its recipe."""
