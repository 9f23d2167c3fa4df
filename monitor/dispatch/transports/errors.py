class DeliveryError(Exception):
    """Why a message did not arrive, in words for an admin."""
