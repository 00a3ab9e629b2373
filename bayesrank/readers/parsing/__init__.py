"""Bytes to cells: from files, frames and arrays to a `SourceTable` of named columns."""
