"""Lists and unpacks zip, 7z, rar and tar archives, within limits."""
