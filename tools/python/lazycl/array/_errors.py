"""Kinds of ArgumentError that are also the built-in errors that array code expects."""

from .._errors import ArgumentError


class IndexingError(ArgumentError, IndexError):
    """An index or an axis is outside its range."""


class DTypeError(ArgumentError, TypeError):
    """An operation doesn't take that element type."""
