"""Text, HTML and the Weka folder, each made from a model's View."""
