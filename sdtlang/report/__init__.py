"""A model in words and equations, and the HTML page about a fit."""
