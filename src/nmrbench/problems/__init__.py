"""Problem sets, their audit, splits and generation."""
