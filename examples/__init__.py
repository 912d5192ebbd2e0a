"""Example models and their simulated data, shipped as package data."""
