"""One module a command. Each imports its heavy work inside the function, so that --help is quick."""
