"""Generated country with a fire in it, and pictures of it. Needs only NumPy and OpenCV.

Positions are metres east, north and up from where the fire started. Colours are RGB.
"""
