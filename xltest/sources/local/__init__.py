"""The built-in connection `local`: a tester's SQL over files and over the results of earlier cases."""
