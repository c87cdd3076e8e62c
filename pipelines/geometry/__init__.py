"""Looks inside CAD files: previews, sizes and shapes. docs/geometry.md describes it."""
