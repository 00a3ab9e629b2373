"""Fits as netCDF files."""
