"""What `import xltest` offers. The command line only calls these and prints."""
