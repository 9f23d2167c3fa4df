"""The field agent behind `emberwatch push`. Sources fill a durable spool, and one sender empties it, most urgent first.

It imports nothing from Django or `monitor`, and loads no model unless it is asked to analyse on board.
"""
