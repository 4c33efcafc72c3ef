"""A classifier as a folder of files, in this format and in earlier ones."""
