"""Teaches the judging model a site's false alarms, by adding to the head of the model that is served.

The head learns from what the quantised backbone really gives it, in the windows at which the pipeline really looks.
So nothing is downloaded or quantised again.
"""

MOST_FIRES, MOST_CLEAR = 400, 600
