"""One Weka classifier, as plain Weka trains it."""
