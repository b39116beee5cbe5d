"""From a release that fails to the most useful one that passes."""
