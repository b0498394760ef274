"""What a person touches: the command line and the HTML pages."""
