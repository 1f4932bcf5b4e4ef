# The installed library, and its recorded ABI.
