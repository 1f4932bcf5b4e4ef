# The manual against the code.
