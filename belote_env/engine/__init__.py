"""The compiled rules. Internal: names here may change between releases."""
