"""How often the figure check is right, on the model-labelled answers beside this file."""
