"""Read and patch the parts of an xlsx file. It knows nothing of cases."""
