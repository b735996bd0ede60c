"""A turn as a resumable state machine. It knows nothing of prompts, or of who is watching.

driver       holds the lease, watches for Stop and ends the turn
transcript   the turn's rows, and every write to them
draft        coalesces the model's pieces into events
queue        whose turn it is: claims and the sweeper
dispatcher   which process drives a turn, and how Stop reaches it
events, bus  what watchers are told, and how it travels between processes
"""
