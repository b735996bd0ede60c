"""From a running turn to the sockets that watch it.

draft      coalesces the model's pieces into events
hub        carries events within and between processes, and polls for whatever was lost
follower   turns events, which may be lost, late or repeated, into one socket's frames
consumer   the socket itself
"""
