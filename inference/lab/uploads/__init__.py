"""From a stranger's model file to a package that is known to serve."""
