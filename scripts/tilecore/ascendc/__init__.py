"""Turns an Ascend C project into sources for the build. Uses only the standard library."""
