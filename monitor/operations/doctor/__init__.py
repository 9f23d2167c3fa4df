"""Whether a site can work, and can go on working with no internet. It asks nothing of any outside server."""
