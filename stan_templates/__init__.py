"""Stan text, shipped as package data."""
