"""Writing chapters, running them, and building the book. All of it needs the `book` extra."""
