def pytest_collectstart(collector):
    """nbval compares the plain text of each output, which holds all of its numbers."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/markdown", "text/html", "stderr")
