"""A turn as a resumable state machine.

queue        whose turn it is: claims, wake-ups and the sweeper
driver       holds the lease, watches for Stop and ends the turn
loop         the agent loop
transcript   the turn's rows, and every write to them
"""
