"""From the user's files to checked, labelled and split documents."""
