# Bad arguments, failing allocations, threads and processes side by side.
