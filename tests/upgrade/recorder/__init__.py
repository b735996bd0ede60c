"""Run by hand against a release; see the docstring of `tests.upgrade`."""
