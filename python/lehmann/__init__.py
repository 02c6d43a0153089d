"""Seismic waves in the whole Earth. docs/python.md is the manual."""

from .errors import InputError, InputWarning, Instability

__all__ = ["InputError", "InputWarning", "Instability"]
