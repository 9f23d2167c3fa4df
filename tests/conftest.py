def pytest_make_parametrize_id(val, argname):
    """Made-up files hold the time of day, and every runner must arrive at the same names."""
    return argname if isinstance(val, bytes) else None
