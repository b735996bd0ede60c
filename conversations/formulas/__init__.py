"""The formula language of citations and `calculate`. It is parsed, never run as code.

syntax       text to tree
evaluation   tree to value, with `operations`, over `tables`
working      refuses a formula that would launder a number
columns      what a column's name says about its values
"""
