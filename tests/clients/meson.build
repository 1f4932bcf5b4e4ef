# Real FEM codes, built against the installed library.
